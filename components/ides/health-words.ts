/** What each family calls the thread that must not be held, and what runs on it. */
export const JVM_WORDS = {
  thread: "The UI thread",
  responsive: "The UI responds",
  frozen: "The UI is frozen",
  freeze: "freeze",
  freezes: "Freezes",
  noFreezes: "None since the attach.",
  ongoing: "Still frozen",
  errors: "What it has logged since the attach, newest first.",
  plugin: "plugin",
};

export type Words = typeof JVM_WORDS;

export const VSCODE_WORDS: Words = {
  thread: "The extension host",
  responsive: "The extension host responds",
  frozen: "The extension host is stalled",
  freeze: "stall",
  freezes: "Stalls",
  noFreezes: "None while Porthole has been connected.",
  ongoing: "Still stalled",
  errors: "What the host and its extensions have logged, newest first.",
  plugin: "extension",
};

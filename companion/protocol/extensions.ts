export interface CommandReport {
  id: string;
  title?: string;
  /** The extension that registered it, or else the one that declares it. In lower case, as all ids here are. */
  plugin_id?: string;
}

export interface ExtensionReport {
  id: string;
  version?: string;
  path: string;
  isBuiltin: boolean;
  state: "inactive" | "activating" | "active" | "failed";
  event?: string;
  /** The extension that asked for it, or that depends on it. */
  wokenBy?: string;
  /** It can hold anything, a secret too. */
  error?: string;
  /** Those that it has registered. */
  commands: string[];
}

export interface ExtensionsReport {
  /** Those that this host has loaded. */
  extensions: ExtensionReport[];
  /** The ids of those that the window's other hosts have loaded. */
  elsewhere: string[];
  /** If false, nothing above has an event or commands, and nothing is known of other hosts. */
  seesInternals: boolean;
  /** When the host started. */
  startTime: number;
}

export interface ExtensionRequests {
  /** All that can be run, also those that an extension declares and has not registered yet. */
  commands(input: object): CommandReport[];
  /** The host answers by itself, without its window, so this is cheap. */
  extensions(input: object): ExtensionsReport;
  /** Of these commands, those that somebody has registered. */
  registeredCommands(input: { ids: string[] }): string[];
  /** As the host loaded it. Null if it has no such extension. */
  manifest(input: { id: string }): Record<string, unknown> | null;
}

export interface ExtensionNotices {}

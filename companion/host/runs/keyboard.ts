import { window } from "vscode";
import type { KeyboardFrame, PresenceFrame } from "../../../server/plugins/processes/stream/frames";
import { asPlainText } from "./plain-text";

type Watcher = PresenceFrame["watchers"][number];

/** Who may type in a run's terminal, with the dashboard's questions as the editor's notifications. */
export class Keyboard {
  decidesSize = false;
  #presence?: PresenceFrame;
  #isOffering = false;

  constructor(
    private readonly runName: string,
    private readonly send: (frame: KeyboardFrame) => void,
  ) {}

  get otherHolder(): Watcher | undefined {
    const { watchers, keyboard, you } = this.#presence ?? {};
    return watchers?.find(({ id }) => id === keyboard && id !== you);
  }

  /** Whether a key may be sent. If not, it offers the ways to get the keyboard. */
  admit(): boolean {
    const holder = this.otherHolder;
    if (holder && !this.#isOffering) void this.#offer(holder);
    return !holder;
  }

  onPresence(presence: PresenceFrame): void {
    const { keyboard, you, watchers, declined } = presence;
    const before = this.#presence;
    this.#presence = presence;
    // A keyboard that was put down in company stays down until someone means to pick it up.
    this.decidesSize = keyboard ? keyboard === you : !before || watchers.length === 1;
    if (declined && !before?.declined) void this.#say(`${this.otherHolder?.name} keeps the keyboard of`);
    if (keyboard !== you) return;
    const asked = new Set(
      before?.keyboard === you ? before.watchers.filter(({ asking }) => asking).map(({ id }) => id) : [],
    );
    for (const watcher of watchers) if (watcher.asking && !asked.has(watcher.id)) void this.#answer(watcher);
  }

  refused(message: string): void {
    window.setStatusBarMessage(asPlainText(`Porthole: ${message}`), 5000);
  }

  /** The connection is lost, and with it what was known. */
  forget(): void {
    this.#presence = undefined;
    this.decidesSize = false;
  }

  async #offer(holder: Watcher): Promise<void> {
    this.#isOffering = true;
    const choice = await this.#say(`${holder.name} has the keyboard of`, "Ask for It", "Take It");
    this.#isOffering = false;
    if (choice) this.send({ type: "keyboard", action: choice === "Take It" ? "take" : "ask" });
  }

  async #answer({ id, name }: Watcher): Promise<void> {
    const choice = await this.#say(`${name} asks for the keyboard of`, "Give It", "Not Now");
    if (choice) this.send({ type: "keyboard", action: choice === "Give It" ? "give" : "decline", to: id });
  }

  #say(words: string, ...choices: string[]): Thenable<string | undefined> {
    return window.showInformationMessage(asPlainText(`${words} ${this.runName}.`), ...choices);
  }
}

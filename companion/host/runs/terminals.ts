import { type Disposable, EventEmitter, type Terminal, ThemeIcon, window } from "vscode";
import type { Api } from "../../../server/client/api";
import type { Listing } from "./listing";
import { asPlainText } from "./plain-text";
import { processIdOf, type TerminalRow, titleOf, withTerminals } from "./rows";
import { RunTerminal } from "./run-terminal";

interface Shown {
  key: string;
  screen: RunTerminal;
  /** The same command ran beside its run, so a later one may be that one's restart. */
  hasTwin?: boolean;
}

/** The editor's terminals that show a run. One whose run has ended goes on with the run that replaces it. */
export class Terminals {
  readonly #open = new Map<Terminal, Shown>();
  readonly #changed = new EventEmitter<void>();
  readonly onChange = this.#changed.event;
  readonly #listeners: Disposable[];

  constructor(
    private readonly api: Api,
    private readonly listing: Listing,
  ) {
    this.#listeners = [
      listing.onChange(() => this.#moveOn()),
      window.onDidCloseTerminal((terminal) => this.#open.delete(terminal) && this.#changed.fire()),
    ];
  }

  get areOpen(): boolean {
    return this.#open.size > 0;
  }

  open(row: TerminalRow): void {
    const processId = processIdOf(row);
    if (!processId) return;
    const [known] = [...this.#open].find(([, { screen }]) => screen.processId === processId) ?? [];
    if (known) return known.show();

    const name = asPlainText(titleOf(row));
    const screen = new RunTerminal(this.api, name, processId, () => this.#moveOn());
    const terminal = window.createTerminal({
      name,
      pty: screen,
      iconPath: new ThemeIcon("pulse"),
      isTransient: true,
    });
    this.#open.set(terminal, { key: row.key, screen });
    this.#moveOn();
    this.#changed.fire();
    terminal.show();
  }

  dispose(): void {
    for (const listener of this.#listeners) listener.dispose();
    for (const { screen } of this.#open.values()) screen.close();
  }

  #moveOn(): void {
    const rows = withTerminals(this.listing.rows);
    for (const shown of this.#open.values()) {
      const { key, screen } = shown;
      const running = rows.filter(
        (one) => one.key === key && one.kind === "run" && one.run.status === "RUNNING",
      );
      if (running.some((one) => processIdOf(one) === screen.processId)) shown.hasTwin = running.length > 1;
      if (shown.hasTwin) continue;
      const row = rows.find((one) => one.key === key && screen.isReplacedBy(one));
      const processId = row && processIdOf(row);
      if (processId) screen.show(processId);
    }
  }
}

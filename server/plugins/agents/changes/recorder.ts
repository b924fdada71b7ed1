import { realpath } from "node:fs/promises";
import { relative } from "node:path";
import pLimit from "p-limit";
import { messageOf, PortholeError } from "../../../kernel/errors";
import type { Logger } from "../../../kernel/logger";
import { checkoutOf } from "../../../system/checkout";
import { isWithin, realOrSame } from "../../../system/paths";
import type { Timeline } from "../timeline";
import type { FileState } from "./file-state";
import { compare, covers, lostSince, type Place, type Snapshot, takeSnapshot, watch } from "./snapshot";
import type { ChangeStore } from "./store";
import { type RawPath, rawPath } from "./tree";
import { summaryOf, type TurnRecord, withCounts } from "./turn-record";

const OPEN_TURN = "work/turn.json";
const recordName = (index: number): string => `turns/${index}.json`;

interface OpenTurn {
  /** Of its message in the timeline. */
  index: number;
  root: string;
  before: Snapshot;
  branch?: string;
  doubt?: TurnRecord["doubt"];
}

interface StoredOpenTurn extends Pick<OpenTurn, "index" | "root"> {
  version: 1;
  time: number;
  files: [RawPath, FileState | null][];
  ignored?: RawPath[];
}

interface RecordedChat {
  directory: string;
  /** Porthole's home, whose files change all the time. */
  home: string;
  log: Logger;
  timeline(): Promise<Timeline>;
  onBegin(): void;
}

/** Finds out what each turn changes, from a snapshot before it and one after. A failure here never fails a turn. */
export class ChangeRecorder {
  #open?: OpenTurn;
  #latest?: Snapshot;
  /** The directory is then not listed. It is tried again once the chat has rested. */
  #isTooLarge = false;
  #hasWorkFiles = true;
  readonly #inOrder = pLimit(1);

  constructor(
    readonly store: ChangeStore,
    private readonly chat: RecordedChat,
  ) {}

  /** `index` is that of the turn's message. */
  async around(index: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    await this.#quietly(() => this.#begin(index, signal));
    try {
      await work();
    } finally {
      await this.#quietly(() => this.#finish());
    }
  }

  /** Called before the agent writes a file through Porthole, so that the file is covered even if it is ignored. */
  beforeWrite(file: string): Promise<void> {
    return this.#quietly(async () => {
      const open = this.#open;
      if (!open || !isWithin(file, open.root)) return;
      const path = rawPath(relative(open.root, file));
      if (open.before.files.has(path) || path.split("/").includes(".git")) return;
      await watch(await this.#placeAt(open.root), open.before, path);
      await this.#storeOpen(open);
    });
  }

  /** Notes it if two turns are under way in the same files. */
  meet(other: ChangeRecorder): void {
    const [mine, theirs] = [this.#open, other.#open];
    if (!mine || !theirs || mine === theirs) return;
    if (reaches(mine, theirs.root) || reaches(theirs, mine.root)) mine.doubt = theirs.doubt = "overlapped";
  }

  /** Undefined for a turn that changed nothing. For the one under way, what it has changed so far. */
  recordOf(index: number): Promise<TurnRecord | undefined> {
    return this.#inOrder(() =>
      this.#open?.index === index
        ? this.#compare(this.#open)
        : this.store.read<TurnRecord>(recordName(index)),
    );
  }

  async save(index: number, record: TurnRecord): Promise<void> {
    await this.store.write(recordName(index), record);
    const timeline = await this.chat.timeline();
    const turn = timeline.items.filter((item) => item.kind === "user" && item.index <= index).length;
    timeline.update(index, { changes: summaryOf(record, turn) });
  }

  /** Ends the turn that an earlier server left. */
  recover(): Promise<void> {
    return this.#quietly(async () => {
      const left = await this.store.read<StoredOpenTurn>(OPEN_TURN);
      if (!left) return;
      const { index, root, time, files, ignored } = left;
      const before = { time, files: new Map(files), ignored: ignored && new Set(ignored) };
      this.#open = { index, root, before, doubt: "interrupted" };
      await this.#finish();
    });
  }

  /** Gives back the disk and the memory that only make the next turn start sooner. */
  rest(): Promise<void> {
    return this.#quietly(async () => {
      if (this.#open || !this.#hasWorkFiles) return;
      [this.#latest, this.#isTooLarge, this.#hasWorkFiles] = [undefined, false, false];
      await this.store.remove("work");
    });
  }

  async #begin(index: number, signal: AbortSignal): Promise<void> {
    // A directory that has gone is the engine's to report.
    const root = await realpath(this.chat.directory).catch(() => undefined);
    if (root === undefined) return;
    this.#hasWorkFiles = true;
    await this.store.prepare();
    let before: Snapshot = { time: Date.now(), files: new Map() };
    try {
      if (!this.#isTooLarge) before = await takeSnapshot(await this.#placeAt(root), this.#latest, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#isTooLarge = error instanceof PortholeError && error.code === "too_large";
      await this.#tell(
        `${messageOf(error)} Only the files that the agent writes through Porthole can be reverted.`,
      );
    }
    this.#open = { index, root, before, branch: checkoutOf(root)?.branch };
    this.chat.onBegin();
    await this.#storeOpen(this.#open);
  }

  async #finish(): Promise<void> {
    const open = this.#open;
    if (!open) return;
    try {
      const record = await this.#compare(open);
      if (!record) return;
      await this.store.keep(
        record.files.flatMap(({ before, after }) => [before?.hash ?? [], after?.hash ?? []].flat()),
      );
      await this.save(open.index, record);
      await (await this.chat.timeline()).flush();
    } finally {
      this.#open = undefined;
      await this.store.remove(OPEN_TURN);
    }
  }

  async #compare(open: OpenTurn): Promise<TurnRecord | undefined> {
    const { root, before } = open;
    const place = await this.#placeAt(root);
    const { changes, after } = await compare(place, before, before.ignored !== undefined).catch(
      async (error: unknown) => {
        await this.#tell(`${messageOf(error)} The files that this turn added are not listed.`);
        return compare(place, before, false);
      },
    );
    this.#latest = after;
    if (changes.length === 0) return undefined;
    const files = await withCounts(changes, this.store);
    const hasSwitched = open.branch !== undefined && open.branch !== checkoutOf(root)?.branch;
    const doubt = open.doubt ?? (hasSwitched ? "switched" : undefined);
    return { version: 1, root, startTime: before.time, doubt, files, lost: await lostSince(place, before) };
  }

  #storeOpen({ index, root, before: { time, files, ignored } }: OpenTurn): Promise<void> {
    const stored: StoredOpenTurn = {
      version: 1,
      index,
      root,
      time,
      files: [...files],
      ignored: ignored && [...ignored],
    };
    return this.store.write(OPEN_TURN, stored);
  }

  async #placeAt(root: string): Promise<Place> {
    return { root, store: this.store, hidden: await realOrSame(this.chat.home) };
  }

  /** Once is enough for a chat. */
  async #tell(text: string): Promise<void> {
    const timeline = await this.chat.timeline();
    if (!timeline.items.some((item) => item.text === text)) timeline.add({ kind: "notice", text });
  }

  #quietly(work: () => Promise<void>): Promise<void> {
    return this.#inOrder(work).catch(async (error: unknown) => {
      this.chat.log.error({ err: error }, "A turn's changes could not be recorded");
      await this.#tell(`A turn's changes could not be recorded: ${messageOf(error)}`).catch(() => {});
    });
  }
}

/** Whether a turn's snapshot has the files of a folder. */
function reaches({ root, before }: OpenTurn, folder: string): boolean {
  if (root === folder || !isWithin(folder, root)) return root === folder;
  const checkout = checkoutOf(folder);
  const isOtherWorktree = checkout?.isLinked && !isWithin(root, checkout.root);
  return !isOtherWorktree && covers(before, rawPath(relative(root, folder)));
}

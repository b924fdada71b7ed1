import { relative, resolve } from "node:path";
import { clipped } from "../../../../shared/clipped";
import type { Caller } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import { isWithin } from "../../../system/paths";
import type { Chat } from "../chat";
import type { ChangedFile } from "../schemas";
import { namesOf } from "../transcript";
import { diffOf } from "./file-diff";
import { paced } from "./paced";
import { canRevert, revert } from "./revert";
import { shownPath } from "./tree";
import { describeChange, DOUBTS, lossOf, type RecordedChange, type TurnRecord } from "./turn-record";

const MAX_DIFF_LENGTH = 256 * 1024;
const MAX_LENGTH_OF_ALL_DIFFS = 2 * 1024 * 1024;
const MAX_DIFFS = 500;

/** One turn's changes, as people ask about them. */
export class TurnChanges {
  private constructor(
    private readonly chat: Chat,
    /** It counts the user's messages from 1. It is 0 in a chat that has none. */
    readonly turn: number,
    readonly turnsWithChanges: number[],
    private readonly index: number,
    private readonly record: TurnRecord | undefined,
  ) {}

  /** Without `wanted`, of the latest turn. */
  static async of(chat: Chat, wanted?: number): Promise<TurnChanges> {
    const { items } = await chat.timeline();
    const messages = (): typeof items => items.filter(({ kind }) => kind === "user");
    const count = messages().length;
    const turn = wanted ?? count;
    if (turn > count)
      throw new PortholeError("not_found", `There is no turn ${turn}. This chat has ${count}.`);
    const index = messages()[turn - 1]?.index ?? -1;
    const record = await chat.recorder.recordOf(index);
    const changed = messages().flatMap(({ changes }, at) =>
      (at + 1 === turn ? record : changes) ? at + 1 : [],
    );
    return new TurnChanges(chat, turn, changed, index, record);
  }

  async list(
    paths: string[] | undefined,
    withDiffs: boolean,
  ): Promise<{ files: ChangedFile[]; notes: string[] }> {
    const files: ChangedFile[] = [];
    const { record } = this;
    const notes = new Set([record?.doubt && DOUBTS[record.doubt], record && lossOf(record)]);
    let room = MAX_LENGTH_OF_ALL_DIFFS;
    await paced(this.#select(paths), (change) => {
      const fits = room > 0 && files.length < MAX_DIFFS;
      const whole = withDiffs && fits ? diffOf(change, this.chat.recorder.store) : "";
      const diff =
        whole.length > MAX_DIFF_LENGTH ? `${clipped(whole, MAX_DIFF_LENGTH)}\nThe rest is cut.\n` : whole;
      if (withDiffs && !fits) notes.add("The last diffs are left out. Ask for them with paths.");
      room -= diff.length;
      files.push({ ...describeChange(change), diff });
    });
    return { files, notes: [...notes].filter((note) => note !== undefined) };
  }

  /** `skipped` are the files of which there is no copy. */
  async revert(
    paths: string[] | undefined,
    force: boolean,
    by: Caller,
  ): Promise<{ reverted: string[]; skipped: string[] }> {
    const { chat, record } = this;
    if (!record)
      throw new PortholeError("not_found", `Turn ${this.turn} changed no files. ${this.#pointer()}`);
    const chosen = this.#select(paths).filter(({ isReverted }) => paths ?? !isReverted);
    const possible = chosen.filter(canRevert);
    const skipped = pathsOf(chosen.filter((change) => !canRevert(change)));
    if (possible.length === 0 && skipped.length > 0)
      throw new PortholeError(
        "too_large",
        `There is no copy of ${namesOf(skipped)}: it was over 10 MB, or unreadable.`,
      );

    const earlier = new Set(possible.filter(({ isReverted }) => isReverted));
    try {
      await revert(record, possible, chat.recorder.store, force);
    } catch (error) {
      await this.#note(
        record,
        possible.filter((change) => change.isReverted && !earlier.has(change)),
        by,
      );
      throw error;
    }
    await this.#note(record, possible, by);
    return { reverted: pathsOf(possible), skipped };
  }

  async #note(record: TurnRecord, done: RecordedChange[], by: Caller): Promise<void> {
    if (done.length === 0) return;
    const { chat, turn } = this;
    const [timeline, files] = [await chat.timeline(), namesOf(pathsOf(done))];
    const text = `${by.name} reverted the changes of turn ${turn} to ${files}.`;
    timeline.add({ kind: "notice", text, reverted_turn: turn });
    chat.environment.context.dispatcher.report({
      action: "chat_revert",
      door: "chat",
      caller: by,
      session_id: chat.id,
      outcome: "ok",
      details: { turn, directory: record.root, files },
    });
    await chat.recorder.save(this.index, record);
    await timeline.flush();
  }

  /** A path chooses among the turn's files, by name or by folder. It is never opened. */
  #select(paths: string[] | undefined): RecordedChange[] {
    const { files = [], root = "" } = this.record ?? {};
    if (!paths) return files;
    const { directory } = this.chat.record;
    const byName = new Map(files.map((change) => [shownPath(change.path), change]));
    const chosen = paths.flatMap((typed) => {
      const absolute = resolve(directory, typed);
      const base = [directory, root].find((folder) => folder && isWithin(absolute, folder));
      if (!base) throw new PortholeError("invalid_input", `${typed} is outside the chat's directory.`);
      const path = relative(base, absolute);
      const found = byName.get(path) ?? files.filter((one) => !path || isWithin(shownPath(one.path), path));
      if ([found].flat().length > 0) return found;
      throw new PortholeError("not_found", `Turn ${this.turn} did not change ${typed}. ${this.#pointer()}`);
    });
    return [...new Set(chosen)];
  }

  #pointer(): string {
    const turns = this.turnsWithChanges;
    return turns.length > 0 ? `The turns with changes are: ${turns.join(", ")}.` : "No turn has changes.";
  }
}

function pathsOf(changes: RecordedChange[]): string[] {
  return changes.map(({ path }) => shownPath(path));
}

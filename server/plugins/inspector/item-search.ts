/** Finds an item by its index, text or path, in any kind of target, a page of items at a time. */
import { setTimeout as delay } from "node:timers/promises";
import type { TextQuery } from "../../../shared/text-matcher";
import { keepMatching } from "./matching";
import type { Item } from "./schemas";
import type { Items, UiTarget } from "./target";

const PAGE_SIZE = 1000;
const MAX_SEARCHED = 100_000;
/** A row that has just been expanded, or a combo box that has just been opened, may still be loading. */
const LOADING_MS = 3000;
const LOOK_AGAIN_MS = 100;

export interface ItemChoice {
  index: number;
  text?: string;
  path: string[];
  match_mode: TextQuery["matchMode"];
}

/** The item, or why there is none. */
type Found = Item | string;

export class ItemSearch {
  constructor(
    private readonly target: UiTarget,
    private readonly id: string,
    private readonly choice: ItemChoice,
    private readonly signal: AbortSignal,
  ) {}

  /** It opens a closed combo box, and expands the rows along a path. */
  async find({ closed, root }: Items): Promise<Found> {
    const { index, text, path } = this.choice;
    if (path.length > 0) return root ? this.#followFrom(root, path) : this.#follow(path);
    const look = (): Promise<Found> => (text === undefined ? this.#at(index) : this.#scan(text));
    if (!closed) return look();
    const click = { x: -1, y: -1, click_count: 1, button: "left", accept_dialog: false } as const;
    const { success, warnings } = await this.target.click({ component_id: this.id, ...click });
    return success ? this.#patiently(look) : warnings.join(" ");
  }

  async #at(index: number): Promise<Found> {
    const { items, total } = await this.target.items(this.id, { offset: index, limit: 1 });
    return items[0] ?? `There is no item at the index ${index}: there are ${total}, counted from 0.`;
  }

  /** As in IDE Introspector, a path may name the root or leave it out, whether or not the root shows. */
  async #followFrom(root: NonNullable<Items["root"]>, path: string[]): Promise<Found> {
    const [first = "", ...rest] = path;
    if (typeof (await this.#scan(first, "top")) !== "string") return this.#follow(path);
    if (!root.visible) return this.#follow(first === root.text && rest.length > 0 ? rest : path);
    const row = await this.#at(0);
    return typeof row === "string" ? row : this.#follow(path, row);
  }

  async #follow(path: string[], start?: Item): Promise<Found> {
    let parent = start;
    for (const text of path) {
      const look = (): Promise<Found> => this.#scan(text, parent ?? "top");
      const mustExpand = parent?.expanded === false && !parent.leaf;
      if (parent && mustExpand) {
        const { success, warnings } = await this.target.actOnItem(this.id, parent, "expand");
        if (!success) return warnings.join(" ");
      }
      const found = await (mustExpand ? this.#patiently(look) : look());
      if (typeof found === "string") return found;
      parent = found;
    }
    return parent ?? "The path is empty.";
  }

  /** Among all the items, the top rows, or the children of a row. */
  async #scan(query: string, under?: Item | "top"): Promise<Found> {
    const wanted = { query, matchMode: this.choice.match_mode, caseSensitive: true };
    const parent = under === "top" ? undefined : under;
    const [start, depth] = parent ? [parent.index + 1, parent.depth + 1] : [0, 0];
    const missing = `No item${parent ? ` under ${JSON.stringify(parent.text)}` : ""} matches ${JSON.stringify(query)}`;

    for (let offset = start; offset < start + MAX_SEARCHED; offset += PAGE_SIZE) {
      const { items, total } = await this.target.items(this.id, { offset, limit: PAGE_SIZE });
      const end = items.findIndex((item) => item.depth < depth);
      const candidates = (end < 0 ? items : items.slice(0, end)).filter(
        (item) => !under || item.depth === depth,
      );
      const [found] = await keepMatching(candidates, ({ text }) => [text], wanted, this.signal);
      if (found) return found;
      if (end >= 0 || offset + PAGE_SIZE >= total) return `${missing}. See ui_list_items.`;
    }
    return `${missing} among the first ${MAX_SEARCHED}. Give its index.`;
  }

  async #patiently(look: () => Promise<Found>): Promise<Found> {
    const deadline = performance.now() + LOADING_MS;
    let found = await look();
    while (typeof found === "string" && performance.now() < deadline) {
      await delay(LOOK_AGAIN_MS, undefined, { signal: this.signal });
      found = await look();
    }
    return found;
  }
}

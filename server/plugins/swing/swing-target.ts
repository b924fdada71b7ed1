import type { LimitFunction } from "p-limit";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import type * as Ui from "../inspector/plugin";
import { item, property, widgetType } from "../inspector/plugin";
import type { Jvm } from "../jvm/plugin";
import { layoutOf, photograph } from "./camera";
import { ancestorsOf, infoOf, reading } from "./components";
import { keyOf } from "./keys";
import type { LivePicture } from "./live-picture";
import { byName, byXpath, type Search, xpathOf } from "./search";

const MAX_SEARCHED = 50_000;
const MAX_DEPTH = 500;
const PIXELS_A_NOTCH = 50;
const MAX_NOTCHES = 1000;
const BUTTONS = { left: 1, middle: 2, right: 3 };

const outcome = z.object({ success: z.boolean(), warnings: z.array(z.string()) });
const items = z.object({
  widget_type: widgetType,
  items: z.array(item),
  total: z.int(),
  selection: z.array(item),
  root: z.object({ text: z.string(), visible: z.boolean() }).optional(),
});

/** What all the calls on one JVM share. */
export interface Desk {
  jvm: Jvm;
  livePicture: LivePicture;
  /** Two clicks at once would mix their presses and releases. */
  inTurn: LimitFunction;
}

export function pageOf({ id, name, pid, attachedTime }: Jvm): Ui.PageInfo {
  // Not a window's title, which names what is open in it: anyone who may inspect can list pages.
  return {
    page_id: id,
    ide_id: id,
    kind: "process",
    url: `jvm:${pid}`,
    title: name,
    opened_time: attachedTime,
    capabilities: [],
  };
}

/** A JVM's windows, as the Inspector's tools see them. Bounds are on its screen. */
export class SwingTarget implements Ui.UiTarget {
  constructor(
    private readonly desk: Desk,
    private readonly signal: AbortSignal,
    readonly detach: () => Promise<void>,
  ) {}

  async info() {
    return pageOf(this.desk.jvm);
  }

  async tree(query: Ui.TreeQuery) {
    const params = {
      root_id: query.rootId,
      ...rootsOf(query.rootSelector),
      max_depth: query.maxDepth,
      max_nodes: query.maxNodes,
      include_invisible: query.includeInvisible,
      include_properties: query.includeProperties,
    };
    const { nodes, ...rest } = await this.#ask("tree", params, reading);
    return { ...rest, nodes: nodes.map((node) => infoOf(node, query.maxLength)), warnings: [] };
  }

  findByName(query: Ui.NameQuery & Ui.Paging) {
    return orNoMatches(() => this.#find(byName(query, this.signal), query));
  }

  findByXpath(query: Ui.XpathQuery & Ui.Paging) {
    const search = byXpath(query.xpath, this.signal);
    return orNoMatches(async () => {
      const found = await this.#find(search, query);
      if (
        found.total === 0 &&
        !query.includeInvisible &&
        (await search(await this.#readAll(true))).length > 0
      )
        found.warnings.push("Only invisible components match. Set include_invisible to get them.");
      return found;
    });
  }

  async findAt({ x, y }: Ui.Point, space: Ui.CoordinateSpace) {
    const corner =
      space === "frame" ? (await layoutOf(this.desk.jvm, this.signal)).active_frame : { x: 0, y: 0 };
    const { nodes } = await this.#ask("lineage", { x: corner.x + x, y: corner.y + y }, reading);
    const warnings = nodes.length === 0 ? ["The program has no window at that point."] : [];
    return { matches: nodes.map((node) => infoOf(node)), warnings };
  }

  async properties(id: string, query: Ui.PropertyQuery) {
    const [{ nodes }, all] = await Promise.all([
      this.#ask("tree", { root_id: id, max_depth: 0, max_nodes: 1 }, reading),
      this.#ask("properties", { id }, z.array(property)),
    ]);
    const { class: class_name, plugin_id, bounds, visible } = nodes[0] as (typeof nodes)[number];
    const whole = await this.#readAll(!visible);
    const isWanted = ({ name }: Ui.Property): boolean =>
      (query.includeClientProperties || !name.startsWith("client.")) &&
      (query.includeAccessibleContext || !name.startsWith("accessible."));
    return {
      component_id: id,
      class_name,
      plugin_id,
      bounds,
      properties: [{ name: "class", value: class_name }, ...all.filter(isWanted)],
      selectors: { css: "", xpath: xpathOf(whole, id) },
      lineage: query.includeLineage
        ? [...nodes, ...ancestorsOf(whole, id)].map((node) => infoOf(node))
        : undefined,
      warnings: visible ? [] : ["It is hidden, so the XPath needs include_invisible."],
    };
  }

  async items(id: string, paging: Ui.Paging) {
    return { ...(await this.#ask("items", { id, ...paging }, items)), warnings: [] };
  }

  actOnItem(id: string, { index, text }: Ui.Item, action: Ui.ItemAction) {
    return this.#act(action, { id, index, text });
  }

  click({ component_id: id, x, y, button, click_count }: Ui.Click) {
    return this.#act("click", { id, x, y, button: BUTTONS[button], click_count });
  }

  type({ component_id: id, text, clear, press }: Ui.Typing) {
    return this.#act("type", {
      id,
      text: text.replaceAll(/\r\n?/g, "\n"),
      clear,
      press: press && keyOf(press),
    });
  }

  scroll({ component_id: id, x, y }: Ui.Aim, by: Ui.Point) {
    return this.#act("scroll", { id, x, y, notches_x: notchesOf(by.x), notches_y: notchesOf(by.y) });
  }

  async resize(size: Ui.Size) {
    await this.#act("resize", size);
  }

  capture(subject: Ui.Subject, scale: number) {
    return photograph(this.desk.jvm, subject, scale, this.signal);
  }

  watch(after: string, waitMs: number) {
    return this.desk.livePicture.next(after, waitMs, this.signal);
  }

  async #find(search: Search, query: Ui.Paging & { includeInvisible: boolean }): Promise<Ui.Matches> {
    const all = await this.#readAll(query.includeInvisible);
    const found = await search(all);
    return {
      matches: found.slice(query.offset, query.offset + query.limit).map((node) => infoOf(node)),
      total: found.length,
      warnings: all.truncated ? [`Only the first ${all.nodes.length} components were searched.`] : [],
    };
  }

  #readAll(include_invisible: boolean) {
    return this.#ask("tree", { max_depth: MAX_DEPTH, max_nodes: MAX_SEARCHED, include_invisible }, reading);
  }

  #act(action: string, params: object): Promise<Ui.Outcome> {
    const { inTurn, livePicture } = this.desk;
    return inTurn(() => {
      this.signal.throwIfAborted();
      return this.#ask("act", { action, ...params }, outcome);
    }).finally(() => livePicture.expectChange());
  }

  #ask<Schema extends z.ZodType>(method: string, params: object, schema: Schema): Promise<z.output<Schema>> {
    return this.desk.jvm.ask(`swing.${method}`, params, schema, { signal: this.signal });
  }
}

/** A program with no window yet has no matches, so that wait_seconds can wait for its first. */
async function orNoMatches(find: () => Promise<Ui.Matches>): Promise<Ui.Matches> {
  try {
    return await find();
  } catch (error) {
    if (!(error instanceof PortholeError) || error.code !== "conflict") throw error;
    return { matches: [], total: 0, warnings: [error.message] };
  }
}

function rootsOf(selector: string | undefined): object {
  if (selector === undefined || selector === "frame" || selector === "dialog")
    return { window_kind: selector };
  const tool_window = /^tool_window:(.+)/.exec(selector)?.[1];
  if (tool_window) return { tool_window };
  const kinds = "frame, dialog, tool_window:ID or a component id";
  throw new PortholeError(
    "invalid_input",
    `In a JVM, root_selector must be ${kinds}, not ${JSON.stringify(selector)}.`,
  );
}

function notchesOf(pixels: number): number {
  return Math.sign(pixels) * Math.min(Math.ceil(Math.abs(pixels) / PIXELS_A_NOTCH), MAX_NOTCHES);
}

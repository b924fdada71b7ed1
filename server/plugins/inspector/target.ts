/** What the Inspector's tools need of a UI. A web page has it, and other plugins supply more kinds. */
import type { TextQuery } from "../../../shared/text-matcher";
import type { ExtensionPoint } from "../../kernel/extensions";
import type { CallContext } from "../../kernel/tool";
import type {
  Bounds,
  ComponentInfo,
  ComponentProperties,
  ConsoleEntry,
  CoordinateSpace,
  DialogAnswer,
  Item,
  Matches,
  PageDialog,
  PageInfo,
  Point,
  Size,
  WidgetType,
} from "./schemas";

/** One call's hold on a UI: its methods end when that call's signal aborts. */
export interface UiTarget {
  /** It answers even while the UI hangs. */
  info(): Promise<PageInfo>;
  detach(): Promise<void>;

  tree(query: TreeQuery): Promise<Tree>;
  findByName(query: NameQuery & Paging): Promise<Matches>;
  findByXpath(query: XpathQuery & Paging): Promise<Matches>;
  /** The deepest component at a point, then its ancestors. */
  findAt(point: Point, space: CoordinateSpace): Promise<Omit<Matches, "total">>;
  properties(id: string, query: PropertyQuery): Promise<ComponentProperties>;

  /** A tree's items are its rows, so what a collapsed row holds is left out. */
  items(id: string, paging: Paging): Promise<Items>;
  /** It does nothing if the item at that index no longer has that text. */
  actOnItem(id: string, item: Item, action: ItemAction): Promise<Outcome>;

  click(click: Click): Promise<Outcome>;
  type(typing: Typing): Promise<Outcome>;
  scroll(aim: Aim, by: Point): Promise<Outcome>;
  resize(size: Size): Promise<void>;

  capture(subject: Subject, scale: number): Promise<Picture>;
  /** The view, once its version is other than `after` or `waitMs` have passed. */
  watch(after: string, waitMs: number, options?: { holdsDialogs: boolean }): Promise<View>;

  // Only some kinds have the rest, and `info` lists them as capabilities.

  /** Returns warnings. */
  navigate?(to: { url: string } | "back" | "forward" | "reload"): Promise<string[]>;
  console?(): Promise<{ entries: ConsoleEntry[]; latest: number }>;
  evaluate?(source: string, argument: unknown): Promise<unknown>;
  setColorScheme?(scheme: "light" | "dark"): Promise<void>;
  /** For a kind whose `watch` reports dialogs. It is not listed as a capability. */
  answerDialog?(answer: DialogAnswer): Promise<Outcome>;
}

export interface TargetSource {
  name: string;
  list(context: CallContext): Promise<PageInfo[]>;
  /** Undefined if the id is not one of its own. It throws if this caller may not use the target. */
  find(pageId: string, context: CallContext): Promise<UiTarget | undefined>;
}

export const uiTargetsPoint: ExtensionPoint<TargetSource> = {
  id: "porthole.ui_targets",
  description: "Kinds of UI that the Inspector reads and drives, besides web pages.",
  nameOf: ({ name }) => name,
};

export interface Paging {
  limit: number;
  offset: number;
}

export interface Detail {
  includeProperties: boolean;
  maxLength: number;
}

export interface TreeQuery extends Detail {
  rootId?: string;
  rootSelector?: string;
  maxDepth: number;
  maxNodes: number;
  includeInvisible: boolean;
  foldWrappers: boolean;
}

export interface Tree {
  nodes: ComponentInfo[];
  root_ids: string[];
  truncated: boolean;
  warnings: string[];
}

export type SearchField = "name" | "text" | "accessible_name" | "tool_tip_text" | "class_name";

export interface NameQuery extends TextQuery {
  searchIn: SearchField[];
  includeInvisible: boolean;
}

export interface XpathQuery {
  xpath: string;
  includeInvisible: boolean;
}

export interface PropertyQuery {
  includeClientProperties: boolean;
  includeAccessibleContext: boolean;
  includeLineage?: boolean;
}

export interface Items {
  widget_type: WidgetType;
  items: Item[];
  total: number;
  /** The first of the selected items, on whichever page they are. */
  selection: Item[];
  /** A combo box that must be clicked before an item of it can be. */
  closed?: boolean;
  /** Of a tree that has one row above all the others, even if that is not drawn. */
  root?: { text: string; visible: boolean };
  warnings: string[];
}

export type ItemAction = "select" | "activate" | "expand";

export interface Outcome {
  success: boolean;
  /** A combo box whose list is now open, and is not in the picture. */
  dropdown_id?: string;
  warnings: string[];
}

/** With a component, `x` and `y` count from its corner, and -1 is its middle. Without, they are as in bounds. */
export interface Aim extends Point {
  component_id?: string;
}

export interface Click extends Aim {
  click_count: number;
  /** How many clicks in a row came just before it. A target that adds them up by itself ignores this. */
  earlier_clicks?: number;
  button: "left" | "middle" | "right";
  accept_dialog: boolean;
}

export interface Typing {
  component_id?: string;
  text: string;
  clear: boolean;
  press?: string;
}

export type Subject =
  | "active_frame"
  | "all_frames"
  | "screen"
  | "full_page"
  | { componentId: string }
  | { area: Bounds; space: CoordinateSpace };

export interface Picture extends Size {
  png: Buffer;
  warnings: string[];
}

/** Its bounds are what the picture covers. */
export interface View extends Bounds {
  version: string;
  console_sequence: number;
  dialog?: PageDialog;
  /** In base64. Absent if it is the picture of `after`. */
  picture?: { data: string; mimeType: string };
}

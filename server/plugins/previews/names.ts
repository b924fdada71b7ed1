import { basename } from "node:path";
import { hashOf } from "../../access/credentials";
import { checkoutOf } from "../../system/checkout";
import type { TrackedRun } from "../processes/plugin";

/** With a box's part they fill the 63 characters that DNS allows between two dots. */
const MAX_NAME_LENGTH = 46;
const MAX_BOX_LENGTH = 14;
const MAX_PART_LENGTH = 18;
const PART_MARK = "--";
const BOX_MARK = "---";

/** Each has two parts or more, which no other name under a domain is likely to have. */
export function isPreviewName(label: string): boolean {
  return /^[a-z\d-]{1,63}$/.test(label) && label.includes(PART_MARK);
}

/**
 * Such as `web--shop--fix-cart`. Only a worktree's has the branch, since a first checkout changes branches often and
 * the name stays. `sidePort` is for a port other than the run's main one.
 */
export function nameFor(
  { state: { label } }: TrackedRun,
  stackName: string | undefined,
  sidePort?: number,
): string {
  const checkout = checkoutOf(label.project);
  const run = cut(slugOf(label.name ?? "") || "app", MAX_PART_LENGTH);
  // A stack without a name of its own has its folder's, and a worktree's folder may be called anything.
  const ownName = stackName === basename(checkout?.root ?? "") ? undefined : stackName;
  const project = cut(
    slugOf(ownName ?? checkout?.name ?? basename(label.project)) || "project",
    MAX_PART_LENGTH,
  );
  const branch = checkout?.isLinked ? slugOf(checkout.branch ?? basename(checkout.root)) : "";
  // A browser would read a name that starts with "xn--" as Punycode.
  const first = sidePort ? `${run}-${sidePort}` : run.replace(/^xn$/, "xn-app");
  return cut([first, project, branch].filter(Boolean).join(PART_MARK), MAX_NAME_LENGTH);
}

export function nameForAdded(port: number): string {
  return `port${PART_MARK}${port}`;
}

/** For when the name is taken. The same `distinction` gives the same name again. */
export function distinguished(name: string, distinction: string, length = MAX_NAME_LENGTH): string {
  return `${name.slice(0, length - 5).replace(/-+$/, "")}-${hashOf(distinction).slice(0, 4)}`;
}

/** What a hub calls a box's preview. */
export function nameAtHub(name: string, box: string): string {
  const part = slugOf(box) === box ? box : `${slugOf(box)}-${hashOf(box).slice(0, 4)}`;
  return name + BOX_MARK + cut(part, MAX_BOX_LENGTH);
}

export function isOfABox(name: string): boolean {
  return name.includes(BOX_MARK);
}

/** The box that a hub's name for a preview leads to, and what that box calls it. */
export function onBox(name: string, boxes: string[]): { box: string; name: string } | undefined {
  const [own = ""] = name.split(BOX_MARK);
  const box = boxes.find((one) => nameAtHub(own, one) === name);
  return box === undefined ? undefined : { box, name: own };
}

function slugOf(text: string): string {
  const plain = text.normalize("NFKD").replaceAll(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[a-z\d]+/g) ?? []).join("-");
}

function cut(text: string, length: number): string {
  return text.length <= length ? text : distinguished(text, text, length);
}

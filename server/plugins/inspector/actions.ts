/** The mouse and the keyboard. The page gets real, trusted events, as from a person. */
import type { Keyboard } from "playwright-core";
import { PortholeError } from "../../kernel/errors";
import { findAt, openDropdownIn, reveal } from "./components";
import { reasonOf } from "./failures";
import { pointInPage } from "./frames";
import type { InspectedPage } from "./page";
import type { Item, Point } from "./schemas";
import type { Aim, Click, ItemAction, Outcome, Typing } from "./target";

/** Longer text is inserted at once, as a paste is. */
const MAX_KEYSTROKES = 100;
const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];

const refused = (warning: string): Outcome => ({ success: false, warnings: [warning] });

export async function click(inspected: InspectedPage, input: Click): Promise<Outcome> {
  const target = await aimAt(inspected, input);
  if ("success" in target) return target;
  const { mouse } = inspected.page;
  const { button, click_count, earlier_clicks = 0 } = input;
  const outcome = await act(inspected, input.accept_dialog, async () => {
    await mouse.move(target.x, target.y);
    for (let count = 1; count <= click_count; count += 1) {
      const press = { button, clickCount: earlier_clicks + count };
      // Sent together, so that the page sees no pause between them.
      await Promise.all([mouse.down(press), mouse.up(press)]);
    }
  });
  return { ...outcome, dropdown_id: await openDropdownIn(inspected.frames) };
}

export async function scroll(inspected: InspectedPage, aim: Aim, by: Point): Promise<Outcome> {
  const target = await aimAt(inspected, aim);
  if ("success" in target) return target;
  return act(inspected, false, async () => {
    await inspected.page.mouse.move(target.x, target.y);
    await inspected.page.mouse.wheel(by.x, by.y);
  });
}

export async function type(inspected: InspectedPage, input: Typing): Promise<Outcome> {
  const { frames, page } = inspected;
  const { component_id: id, text, clear, press } = input;
  if (id && !(await frames.ask(frames.frameOf(id), "focus", { id })))
    return refused("The component cannot take the focus: it is hidden, disabled, or not a field.");
  const passwords = await frames.readAll(false, [], ({ frame }) =>
    frames.ask(frame, "focusedPassword", undefined),
  );
  const held = passwords.find((value) => value !== undefined);
  if (held !== undefined) inspected.secrets.add((clear ? "" : held) + text.replace(/[\r\n]+$/, ""));

  const outcome = await act(inspected, false, async () => {
    if (clear) for (const key of ["ControlOrMeta+a", "Delete"]) await page.keyboard.press(key);
    await (text.length > MAX_KEYSTROKES ? page.keyboard.insertText(text) : page.keyboard.type(text));
    if (press) await pressKey(page.keyboard, press);
  });
  return { ...outcome, dropdown_id: press || text.endsWith(" ") ? await openDropdownIn(frames) : undefined };
}

export async function actOnItem(
  inspected: InspectedPage,
  id: string,
  { index, text }: Item,
  action: ItemAction,
): Promise<Outcome> {
  const { frames } = inspected;
  const frame = frames.frameOf(id);
  const which = { id, index, text };
  const found = await frames.ask(frame, "findItem", which);
  if (!found) return refused("The items changed meanwhile. Call again.");
  if (!found.item.enabled) return refused("The item is disabled.");
  if (found.isNative) {
    const reached = await aimAt(inspected, { component_id: id, x: -1, y: -1 });
    if ("success" in reached) return reached;
    return act(inspected, false, async () => {
      // An open list would take the next keys, and put its own choice back.
      if ((await openDropdownIn(frames)) === id) await inspected.page.keyboard.press("Escape");
      await frames.ask(frame, "chooseOption", which);
    });
  }
  // In a list that takes several, a click would unselect it.
  if (action === "select" && found.item.selected && !found.isInPopup) return { success: true, warnings: [] };

  const click_count = action === "activate" && !found.isInPopup ? 2 : 1;
  const outcome = await click(inspected, { ...found.aim, click_count, button: "left", accept_dialog: false });
  if (action !== "expand" || !outcome.success) return outcome;
  // Some trees expand at a click. The others follow ARIA's pattern, in which this key does it.
  const isExpanded = (await frames.ask(frame, "findItem", which))?.item.expanded;
  return isExpanded ? outcome : act(inspected, false, () => inspected.page.keyboard.press("ArrowRight"));
}

async function pressKey(keyboard: Keyboard, key: string): Promise<void> {
  try {
    await keyboard.press(key.replace(/\bCtrl\+/i, "Control+").replace(/\bCmd\+/i, "Meta+"));
  } catch (error) {
    if (!reasonOf(error).startsWith("Unknown key")) throw error;
    // The modifiers before the unknown key are still down.
    for (const modifier of MODIFIERS) await keyboard.up(modifier);
    const examples = "Enter, Escape, ArrowDown or Control+Shift+P";
    throw new PortholeError("invalid_input", `${reasonOf(error)}. Name one such as ${examples}.`);
  }
}

async function act(inspected: InspectedPage, accept: boolean, action: () => Promise<void>): Promise<Outcome> {
  const log = inspected.console;
  const before = log.latest;
  inspected.dialogs.answerOfAction = accept ? "accept" : "dismiss";
  try {
    await action();
    await inspected.settle(50, 500);
  } finally {
    inspected.dialogs.answerOfAction = undefined;
  }
  const dialogs = log.entries.filter(({ kind, sequence }) => kind === "dialog" && sequence > before);
  return {
    success: true,
    warnings: dialogs.map(({ text }) => inspected.secrets.conceal(`A dialog opened: ${text}`)),
  };
}

async function aimAt({ frames }: InspectedPage, { component_id, x, y }: Aim): Promise<Point | Outcome> {
  if (!component_id) return { x, y };
  const { place, bounds, middle, visible, enabled, standInIds, lineageIds } = await reveal(
    frames,
    component_id,
  );
  if (!visible) return refused("The component is not visible.");
  if (!enabled) return refused("The component is disabled.");
  if (x > bounds.width || y > bounds.height) {
    const size = `${Math.round(bounds.width)} × ${Math.round(bounds.height)}`;
    throw new PortholeError("invalid_input", `x and y count from the component's corner, and it is ${size}.`);
  }

  const point = pointInPage(place, {
    x: x < 0 ? middle.x : bounds.x + x,
    y: y < 0 ? middle.y : bounds.y + y,
  });
  const hits = await findAt(frames, point, []);
  const [top] = hits;
  if (!top) return refused("The component is outside the viewport, and cannot be scrolled into it.");
  // An ancestor is what is hit when the component takes no pointer events, as an icon often does.
  if (hits.some(({ id }) => standInIds.includes(id)) || lineageIds.includes(top.id)) return point;
  return refused(`The component is covered by ${top.id} (${top.class}). Close that, or click it instead.`);
}

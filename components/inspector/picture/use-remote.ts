import { useMutation } from "@tanstack/react-query";
import pLimit from "p-limit";
import { useMemo } from "react";
import { toast } from "sonner";
import type { ComponentInfo, Point } from "@/server/plugins/inspector/schemas";
import type { Client, ToolInputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { showError } from "../use-pages";

const MOST_EARLIER_CLICKS = 2;

type Outcome = Promise<{ warnings: string[]; dropdown_id?: string }>;

interface Acts {
  click: (input: ToolInputs["ui_click"]) => Outcome;
  type: (input: ToolInputs["ui_type"]) => Outcome;
  scroll: (input: ToolInputs["ui_scroll"]) => Outcome;
  choose: (input: ToolInputs["ui_select_item"]) => Outcome;
}

/** After each act, `onDropdown` is told which select of the page is open, if one is. It must not change. */
export function useRemote(pageId: string, onDropdown: (id: string | undefined) => void): Remote {
  const { rpc, tools } = useClient();
  const click = useMutation(tools.ui_click.mutationOptions({ gcTime: 0 })).mutateAsync;
  const type = useMutation(tools.ui_type.mutationOptions({ gcTime: 0 })).mutateAsync;
  const scroll = useMutation(tools.ui_scroll.mutationOptions({ gcTime: 0 })).mutateAsync;
  const choose = useMutation(tools.ui_select_item.mutationOptions({ gcTime: 0 })).mutateAsync;
  return useMemo(
    () => new Remote(rpc, { click, type, scroll, choose }, pageId, onDropdown),
    [rpc, click, type, scroll, choose, pageId, onDropdown],
  );
}

/** Passes the mouse and the keys on, in order. What piles up behind a slow call goes as one. */
class Remote {
  readonly #inTurn = pLimit(1);
  #waitingText?: { text: string };
  #waitingScroll?: { delta_x: number; delta_y: number };
  #pointer?: { point?: Point; report: (lineage: ComponentInfo[]) => void };
  #isLooking = false;

  constructor(
    private readonly rpc: Client["rpc"],
    private readonly acts: Acts,
    private readonly page_id: string,
    private readonly onDropdown: (id: string | undefined) => void,
  ) {}

  async lineageAt(point: Point): Promise<ComponentInfo[]> {
    return (await this.rpc.ui_find_by_coordinates.query({ page_id: this.page_id, ...point })).matches;
  }

  /** Reports what is under the pointer's latest place. Without a point, it has left. */
  hover(point: Point | undefined, report: (lineage: ComponentInfo[]) => void): void {
    this.#pointer = { point, report };
    if (!point) report([]);
    else if (!this.#isLooking) void this.#look();
  }

  /** `count` is 2 for the second click of a double-click, whose first has been sent already. */
  click(point: Point, button: "left" | "right", count = 1): void {
    const earlier_clicks = Math.min(Math.max(count - 1, 0), MOST_EARLIER_CLICKS);
    const input = { page_id: this.page_id, ...point, button, earlier_clicks };
    this.#send(() => this.acts.click(input));
  }

  choose(component_id: string, index: number): void {
    this.#send(() => this.acts.choose({ page_id: this.page_id, component_id, index }));
  }

  press(press: string): void {
    this.#send(() => this.acts.type({ page_id: this.page_id, press }));
  }

  type(text: string): void {
    if (this.#waitingText) return void (this.#waitingText.text += text);
    const typed = { text };
    this.#send(() => {
      if (this.#waitingText === typed) this.#waitingText = undefined;
      return this.acts.type({ page_id: this.page_id, ...typed });
    });
    this.#waitingText = typed;
  }

  scroll(point: Point, by: Point): void {
    const deltas = this.#waitingScroll ?? { delta_x: 0, delta_y: 0 };
    deltas.delta_x += by.x;
    deltas.delta_y += by.y;
    if (this.#waitingScroll) return;
    this.#send(() => {
      if (this.#waitingScroll === deltas) this.#waitingScroll = undefined;
      return this.acts.scroll({ page_id: this.page_id, ...point, ...deltas });
    });
    this.#waitingScroll = deltas;
  }

  #send(call: () => Outcome): void {
    this.#waitingText = undefined;
    this.#waitingScroll = undefined;
    this.#inTurn(call).then(({ warnings, dropdown_id }) => {
      for (const warning of warnings) toast.warning(warning);
      this.onDropdown(dropdown_id);
    }, showError);
  }

  async #look(): Promise<void> {
    this.#isLooking = true;
    let asked: Point | undefined;
    while (this.#pointer?.point && this.#pointer.point !== asked) {
      asked = this.#pointer.point;
      const lineage = await this.lineageAt(asked).catch(() => []);
      if (this.#pointer.point) this.#pointer.report(lineage);
    }
    this.#isLooking = false;
  }
}

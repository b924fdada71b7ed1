import type { Services } from "../services";
import { actOnItem, click, scroll, type } from "./actions";
import { photograph } from "./camera";
import { findAt, findInFrames, readProperties, readTree } from "./components";
import { evaluate } from "./evaluate";
import { DialogWaits } from "./failures";
import { type LiveFrame, livePictureOf } from "./live-picture";
import { destinationOf, navigate } from "./navigation";
import type { InspectedPage, RunOptions } from "./page";
import type { DialogAnswer, Item, Point, Size } from "./schemas";
import type * as Ui from "./target";

/** A page in Chromium, as the tools see it. Both coordinate spaces are its viewport. */
export class WebTarget implements Ui.UiTarget {
  constructor(
    private readonly page: InspectedPage,
    private readonly signal: AbortSignal,
    private readonly services: Services,
  ) {}

  info() {
    return this.page.info();
  }

  detach() {
    return this.page.close("was detached");
  }

  tree(query: Ui.TreeQuery) {
    const rootSelector = query.rootSelector === "frame" ? undefined : query.rootSelector;
    return this.#run(() => readTree(this.page.frames, { ...query, rootSelector }));
  }

  findByName(query: Ui.NameQuery & Ui.Paging) {
    const { frames } = this.page;
    const find = () =>
      findInFrames(frames, query, ({ frame }, paging) =>
        frames.ask(frame, "findByName", { ...query, ...paging }),
      );
    return this.#run(find, { mayLoop: query.matchMode === "regex" });
  }

  findByXpath(query: Ui.XpathQuery & Ui.Paging) {
    const { frames } = this.page;
    return this.#run(() =>
      findInFrames(frames, query, ({ frame }, paging) =>
        frames.ask(frame, "findByXpath", { ...query, ...paging }),
      ),
    );
  }

  async findAt(point: Point) {
    const warnings: string[] = [];
    const matches = await this.#run(() => findAt(this.page.frames, point, warnings));
    if (matches.length === 0) warnings.push("That point is outside the viewport.");
    return { matches, warnings };
  }

  properties(id: string, query: Ui.PropertyQuery) {
    return this.#run(() => readProperties(this.page.frames, id, query));
  }

  items(id: string, paging: Ui.Paging) {
    const { frames } = this.page;
    return this.#run(() => frames.ask(frames.frameOf(id), "items", { id, ...paging }));
  }

  actOnItem(id: string, item: Item, action: Ui.ItemAction) {
    return this.#act(() => actOnItem(this.page, id, item, action));
  }

  click(input: Ui.Click) {
    return this.#act(() => click(this.page, input));
  }

  type(input: Ui.Typing) {
    return this.#act(() => type(this.page, input));
  }

  scroll(aim: Ui.Aim, by: Point) {
    return this.#act(() => scroll(this.page, aim, by));
  }

  resize(size: Size) {
    return this.#run(async () => {
      await this.page.resize(size);
      await this.page.settle(50, 500);
    });
  }

  capture(subject: Ui.Subject, scale: number) {
    return this.#run(() => photograph(this.page, subject, scale));
  }

  async watch(after: string, waitMs: number, options?: { holdsDialogs: boolean }): Promise<Ui.View> {
    const { dialogs, secrets } = this.page;
    const versionOf = ({ digest }: LiveFrame): string => `${digest}.${this.page.revision}`;
    const picture = livePictureOf(this.page);
    const next = () => picture.next((one) => versionOf(one) !== after, waitMs, this.signal);
    const watch = async (): Promise<LiveFrame> => {
      if (!options?.holdsDialogs) return next();
      await picture.prime(this.signal);
      return dialogs.attend(next);
    };
    const frame = await this.#run(watch, { timeoutSeconds: Infinity, despiteDialog: true });
    const { held } = dialogs;
    return {
      version: versionOf(frame),
      console_sequence: this.page.console.latest,
      dialog: held && {
        ...held,
        message: secrets.conceal(held.message),
        default_text: secrets.conceal(held.default_text),
      },
      x: 0,
      y: 0,
      width: frame.width,
      height: frame.height,
      picture: after.startsWith(frame.digest) ? undefined : { data: frame.jpeg, mimeType: "image/jpeg" },
    };
  }

  async navigate(to: { url: string } | "back" | "forward" | "reload") {
    const destination = typeof to === "string" ? to : await destinationOf(this.page, to.url, this.services);
    return this.#untilDialog(() => navigate(this.page, destination, this.signal), []);
  }

  console() {
    const { console: log, secrets } = this.page;
    return this.#run(
      async () => ({
        entries: log.entries.map(({ text, source, ...rest }) => ({
          ...rest,
          text: secrets.conceal(text),
          source: source && secrets.conceal(source),
        })),
        latest: log.latest,
      }),
      { despiteDialog: true },
    );
  }

  evaluate(source: string, argument: unknown) {
    return evaluate(this.page, source, argument, this.signal);
  }

  setColorScheme(colorScheme: "light" | "dark") {
    return this.#run(() => this.page.page.emulateMedia({ colorScheme }));
  }

  async answerDialog(answer: DialogAnswer) {
    const success = await this.#run(() => this.page.dialogs.answer(answer), { despiteDialog: true });
    return { success, warnings: success ? [] : ["That dialog is not open."] };
  }

  /** Work that brings up a dialog has done its part. The rest of it goes on once the dialog is answered. */
  async #untilDialog<Value>(work: () => Promise<Value>, meanwhile: Value): Promise<Value> {
    this.page.dialogs.blocked.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (error instanceof DialogWaits) return meanwhile;
      throw error;
    }
  }

  #run<Value>(work: () => Promise<Value>, options?: RunOptions): Promise<Value> {
    return this.page.run(this.signal, work, options);
  }

  async #act(work: () => Promise<Ui.Outcome>): Promise<Ui.Outcome> {
    try {
      return await this.#untilDialog(() => this.#run(work), { success: true, warnings: [] });
    } catch (error) {
      // As a popup does, when its last button is clicked.
      if (!this.page.closedItself) throw error;
      return { success: true, warnings: ["The page closed itself."] };
    }
  }
}

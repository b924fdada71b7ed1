import { randomInt } from "node:crypto";
import { readFile } from "node:fs/promises";
import { LRUCache } from "lru-cache";
import pTimeout, { TimeoutError } from "p-timeout";
import type { ElementHandle, Frame, Page } from "playwright-core";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import { bundlePath } from "../../store/installation";
import { isNavigation, Navigated } from "./failures";
import type { Probe, ProbeMethods, ProbeReply } from "./probe/main";
import type { Bounds, Point } from "./schemas";

/** A frame from another site has a process of its own, and can hang while the page is well. */
const FRAME_TIMEOUT_SECONDS = 3;
const PREFIX_COUNT = 0x10000;
const PREFIX_LENGTH = "c_0000".length;
const MAX_KNOWN_DOCUMENTS = 2000;
/** Two servers may inspect one browser, and each has its own ids. */
const PROBE_KEY = `porthole.${newId()}`;

// Counted across pages, from a random start, so that an id from elsewhere is stale and not another element.
let documentCount = randomInt(PREFIX_COUNT);
let probeSource: Promise<string> | undefined;

type Input<Method extends keyof ProbeMethods> = Parameters<ProbeMethods[Method]>[0];
type Output<Method extends keyof ProbeMethods> = Awaited<ReturnType<ProbeMethods[Method]>>;

/** A frame, and where its document is drawn in the page's viewport. */
export interface Place extends Point {
  frame: Frame;
  scale: number;
  visible: boolean;
  /** The component id of its frame element. The main frame has none. */
  hostId?: string;
}

export function pointInPage(place: Place, { x, y }: Point): Point {
  return { x: place.x + x * place.scale, y: place.y + y * place.scale };
}

export function boundsInPage(place: Place, bounds: Bounds): Bounds {
  const { x, y } = pointInPage(place, bounds);
  const [width, height] = [bounds.width * place.scale, bounds.height * place.scale];
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/** Speaks to the probe in each of a page's frames, and puts it there when it is missing. */
export class Frames {
  readonly #byPrefix = new LRUCache<string, Frame>({ max: MAX_KNOWN_DOCUMENTS });
  readonly #elements = new WeakMap<Frame, ElementHandle>();

  constructor(
    private readonly page: Page,
    private readonly timeoutSeconds: () => number,
  ) {}

  get main(): Place {
    return { frame: this.page.mainFrame(), x: 0, y: 0, scale: 1, visible: true };
  }

  async ask<Method extends keyof ProbeMethods>(
    frame: Frame,
    method: Method,
    input: Input<Method>,
    element?: ElementHandle,
  ): Promise<Output<Method>> {
    const request = { key: PROBE_KEY, method, input: JSON.stringify(input ?? {}), element };
    let text = await frame.evaluate(callProbe, request);
    if (text === undefined) {
      await frame.evaluate(await installation());
      text = await frame.evaluate(callProbe, request);
    }
    if (text === undefined) throw new Navigated();

    const { prefix, value, error } = JSON.parse(text) as ProbeReply;
    this.#byPrefix.set(prefix, frame);
    if (error) throw new PortholeError(error.code, error.message);
    return value as Output<Method>;
  }

  /** The frame that a component was found in. */
  frameOf(componentId: string): Frame {
    const frame = this.#byPrefix.peek(componentId.slice(0, PREFIX_LENGTH));
    if (frame && !frame.isDetached()) return frame;
    const cause = frame ? "its frame has been removed" : "it is from a closed page, or needs another page_id";
    throw new PortholeError("not_found", `The component ${componentId} is stale: ${cause}. Find it again.`);
  }

  async placeOf(frame: Frame): Promise<Place> {
    const parent = frame.parentFrame();
    const place = parent ? await this.#placeIn(await this.placeOf(parent), frame) : this.main;
    if (!place) throw new Navigated();
    return place;
  }

  async placesIn(parent: Place, includeInvisible: boolean): Promise<Place[]> {
    // A lazy frame has no address, and no document to ask, until it is scrolled to.
    const frames = parent.frame.childFrames().filter((frame) => frame.url() !== "");
    const places = await Promise.all(frames.map((frame) => this.#placeIn(parent, frame)));
    return places.filter((place) => place !== undefined).filter(({ visible }) => visible || includeInvisible);
  }

  /** Runs `read` in every frame, parents first. A frame that fails is left out, with a warning. */
  async readAll<Value>(
    includeInvisible: boolean,
    warnings: string[],
    read: (place: Place) => Promise<Value>,
    place = this.main,
  ): Promise<Value[]> {
    const [own, children] = await Promise.all([read(place), this.placesIn(place, includeInvisible)]);
    const nested = children.map((child) =>
      this.tolerating(child, warnings, this.readAll(includeInvisible, warnings, read, child)),
    );
    return [own, ...(await Promise.all(nested)).flatMap((values) => values ?? [])];
  }

  /** What a child frame gives, or else a warning, so that one bad frame does not hide the page around it. */
  async tolerating<Value>(
    { frame, hostId }: Place,
    warnings: string[],
    work: Promise<Value>,
  ): Promise<Value | undefined> {
    // The call itself must have time left to answer.
    const seconds = Math.min(FRAME_TIMEOUT_SECONDS, this.timeoutSeconds() / 2);
    try {
      return await pTimeout(work, { milliseconds: seconds * 1000 });
    } catch (error) {
      const failure = frame.isDetached() || isNavigation(error) ? "navigated meanwhile" : "could not be read";
      const cause = error instanceof TimeoutError ? "did not answer" : failure;
      warnings.push(`The frame ${hostId} ${cause}, so its content is left out.`);
      return undefined;
    }
  }

  async #placeIn(parent: Place, frame: Frame): Promise<Place | undefined> {
    try {
      const element = this.#elements.get(frame) ?? (await frame.frameElement());
      this.#elements.set(frame, element);
      const inner = await this.ask(parent.frame, "placeFrame", {}, element);
      if (!inner) return undefined;
      const [scale, visible] = [parent.scale * inner.scale, parent.visible && inner.visible];
      return { frame, hostId: inner.hostId, ...pointInPage(parent, inner), scale, visible };
    } catch (error) {
      if (frame.isDetached()) return undefined;
      throw error;
    }
  }
}

/** This runs in the page. */
function callProbe(request: {
  key: string;
  method: keyof ProbeMethods;
  input: string;
  element?: Node;
}): Promise<string> | undefined {
  const probe = Reflect.get(globalThis, Symbol.for(request.key)) as Probe | undefined;
  return probe?.(request.method, request.input, request.element as Element | undefined);
}

async function installation(): Promise<string> {
  const source = await (probeSource ??= readFile(bundlePath("inspector-probe"), "utf8"));
  documentCount = (documentCount + 1) % PREFIX_COUNT;
  const prefix = `c_${documentCount.toString(16).padStart(4, "0")}`;
  return `(() => { ${source}\n globalThis[Symbol.for("${PROBE_KEY}")] ??= probe.createProbe("${prefix}"); })()`;
}

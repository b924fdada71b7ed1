/** The signs of life that the relay judges the host's thread by. They are given only while Porthole is connected. */
import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { dirname } from "node:path";
import { PerformanceObserver } from "node:perf_hooks";
import { getHeapStatistics } from "node:v8";
import { createContext, runInContext } from "node:vm";
import { Disposable, type ExtensionContext, extensions } from "vscode";
import { BEAT_MS, clock, GLIMPSE_CONTEXT, type HealthNotices, PULSE } from "../../relay/health/thread";
import type { Link } from "../link";
import { callingFiles } from "./calling-files";

const HEAP_EVERY_MS = 1000;

type Tell = <Name extends keyof HealthNotices>(name: Name, notice: HealthNotices[Name]) => void;

export function giveSigns(link: Link, context: ExtensionContext): Disposable {
  const tell: Tell = (name, notice) => link.server.notify(name, notice);
  const pulse = new Pulse();
  const tellExtensions = (): void =>
    tell("health/extensions", {
      extensions: extensions.all.map(({ id, extensionPath }) => ({
        id: id.toLowerCase(),
        path: extensionPath,
      })),
    });
  tell("health/setup", { pulse: pulse.shared, logsPath: dirname(context.logUri.fsPath) });
  tellExtensions();

  let signs: Disposable | undefined;
  return Disposable.from(
    offerGlimpses(),
    extensions.onDidChange(tellExtensions),
    link.onConnectionChange(() => {
      pulse.beat();
      signs?.dispose();
      signs = link.home
        ? Disposable.from(pulse.start(), tellCollections(tell), tellChildren(tell))
        : undefined;
    }),
    { dispose: () => void signs?.dispose() },
  );
}

class Pulse {
  readonly shared = new BigInt64Array(
    new SharedArrayBuffer(Object.keys(PULSE).length * BigInt64Array.BYTES_PER_ELEMENT),
  );
  #lastMeasured = -Infinity;

  constructor() {
    this.beat();
  }

  start(): Disposable {
    const beats = setInterval(() => this.beat(), BEAT_MS).unref();
    return new Disposable(() => clearInterval(beats));
  }

  beat(): void {
    Atomics.store(this.shared, PULSE.beat, BigInt(Math.round(clock())));
    if (clock() - this.#lastMeasured < HEAP_EVERY_MS) return;
    this.#lastMeasured = clock();
    const heap = getHeapStatistics();
    Atomics.store(this.shared, PULSE.heapBytes, BigInt(heap.used_heap_size));
    Atomics.store(this.shared, PULSE.heapMaxBytes, BigInt(heap.heap_size_limit));
  }
}

/** Without a limit, an error gets no `stack`, so neither Node's nor the editor's code is called to format one. */
function offerGlimpses(): Disposable {
  const context = createContext({}, { name: GLIMPSE_CONTEXT });
  runInContext("delete Error.stackTraceLimit", context);
  // It lasts for as long as something refers to it.
  return new Disposable(() => context);
}

/** Node tells of a garbage collection only once the thread is free again. */
function tellCollections(tell: Tell): Disposable {
  const origin = clock() - performance.now();
  const observer = new PerformanceObserver((list) =>
    tell("health/collections", {
      collections: list.getEntries().map(({ startTime, duration }) => ({
        start: origin + startTime,
        end: origin + startTime + duration,
      })),
    }),
  );
  observer.observe({ entryTypes: ["gc"] });
  return new Disposable(() => observer.disconnect());
}

/** Only the stack at its start tells whose a child is, if its program is not in an extension's folder. */
function tellChildren(tell: Tell): Disposable {
  function onChild(message: unknown): void {
    const { process: child } = message as { process: ChildProcess };
    const files = callingFiles();
    child.once("spawn", () => {
      const { pid = 0 } = child;
      tell("health/started", { pid, files });
      child.once("exit", () => tell("health/ended", { pid }));
    });
  }
  subscribe("child_process", onChild);
  return new Disposable(() => unsubscribe("child_process", onChild));
}

import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { bundlePath } from "../../store/installation";
import type { Ending, FromSandbox, WorkerData } from "./protocol";

const START_MS = 15_000;
const KEEP_WARM_MS = 60_000;

const newCounter = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

class BlockingThread {
  isReusable = false;
  readonly #channel = new MessageChannel();
  readonly #answered = newCounter();
  readonly #sent = newCounter();
  readonly #worker: Worker;

  constructor() {
    const workerData: WorkerData = {
      answers: this.#channel.port2,
      answered: this.#answered,
      sent: this.#sent,
    };
    this.#worker = new Worker(bundlePath("exec-worker"), {
      workerData,
      transferList: [workerData.answers],
      env: {},
    });
    this.#worker.on("error", () => (this.isReusable = false)).unref();
  }

  run(source: string, answer: (json: string) => string, limitMs: number): Ending {
    this.isReusable = false;
    this.#worker.postMessage(source);
    let message = this.#receive(performance.now() + START_MS);
    if (!message) return { ok: false, error: "The sandbox did not start. Try again." };
    const deadline = performance.now() + limitMs;
    for (; message; message = this.#receive(deadline)) {
      if (message.type === "end") {
        this.isReusable = message.isReusable;
        return message.ending;
      }
      if (message.type !== "call") continue;
      this.#channel.port1.postMessage(answer(message.json));
      Atomics.store(this.#answered, 0, 1);
      Atomics.notify(this.#answered, 0);
    }
    return { ok: false, error: `The script did not finish within its limit of ${limitMs / 1000} s.` };
  }

  close(): void {
    this.#channel.port1.close();
    void this.#worker.terminate();
  }

  #receive(deadline: number): FromSandbox | undefined {
    while (performance.now() < deadline) {
      const count = Atomics.load(this.#sent, 0);
      const received = receiveMessageOnPort(this.#channel.port1);
      if (received) return received.message as FromSandbox;
      Atomics.wait(this.#sent, 0, count, deadline - performance.now());
    }
    return undefined;
  }
}

let warm: { thread: BlockingThread; expiry: NodeJS.Timeout } | undefined;

/**
 * Calls a function in the sandbox, for a caller that cannot await: this thread waits meanwhile, so keep `limitMs` short.
 * `source` is `(call, toCommonJs) => text`. It reaches nothing but `answer`, and its time counts from its first call.
 */
export function callInSandbox(source: string, answer: (json: string) => string, limitMs: number): Ending {
  clearTimeout(warm?.expiry);
  const thread = warm?.thread.isReusable ? warm.thread : new BlockingThread();
  warm = undefined;
  try {
    return thread.run(source, answer, limitMs);
  } finally {
    const expire = (): void => {
      warm = undefined;
      thread.close();
    };
    if (thread.isReusable) warm = { thread, expiry: setTimeout(expire, KEEP_WARM_MS).unref() };
    else thread.close();
  }
}

import type { IncomingMessage } from "node:http";
import { MEGABYTE } from "../../shared/sizes";
import { PortholeError } from "../kernel/errors";
import { MAX_BODY_BYTES } from "./http";

/** Requests, sockets, calls and subscriptions together. */
const MAX_OPEN = 2000;
const MAX_ARRIVING_MB = 64;
/** Further reads wait until the answers that are on their way have been taken. */
const MAX_UNSENT_MB = 16;
/** Reads that were already under way may add to those up to here. */
const MAX_OVERSHOOT_MB = 64;
const MAX_WAIT_MS = 10_000;
const LANES = 4;
/** A read that takes longer is waiting for something, so it gives up its lane. */
const LANE_MS = 10;

/** The way that an answer goes back. */
export interface Delivery {
  signal: AbortSignal;
  /** Resolves once the answers so far have left. Without it, they leave together when `signal` aborts. */
  drained?: () => Promise<void>;
}

interface Waiter {
  delivery: Delivery;
  resolve(): void;
  reject(error: Error): void;
}

/** What one credential has in flight. Its limits keep a few small requests from filling the server's memory. */
export class Workload {
  #open = 0;
  #arrivingBytes = 0;
  #unsentBytes = 0;
  #busyLanes = 0;
  readonly #waiters = new Set<Waiter>();
  /** Batches whose answers cannot leave until their other calls are over. */
  readonly #holding = new WeakSet<AbortSignal>();

  constructor(private readonly onIdle: () => void) {}

  /** Counts something that stays open, until the function that it returns is called. */
  open(): () => void {
    if (this.#open >= MAX_OPEN) throw tooMuch(`${MAX_OPEN} requests, calls and sockets open`);
    this.#open += 1;
    return () => {
      this.#open -= 1;
      if (this.#open === 0) this.onIdle();
    };
  }

  /** Counts a request or a socket until `signal` aborts, and its body until that has been read. */
  admit(request: IncomingMessage, signal: AbortSignal): void {
    signal.addEventListener("abort", this.open());
    const { "content-length": length = 0, "transfer-encoding": isChunked } = request.headers;
    let bytes = isChunked ? MAX_BODY_BYTES : Number(length);
    if (this.#arrivingBytes + bytes > MAX_ARRIVING_MB * MEGABYTE)
      throw tooMuch(`${MAX_ARRIVING_MB} MB of requests arriving`);
    this.#arrivingBytes += bytes;
    const release = (): void => {
      this.#arrivingBytes -= bytes;
      bytes = 0;
    };
    request.once("end", release);
    signal.addEventListener("abort", release);
  }

  /** A change is never held up or dropped here, so that a run can always be stopped. */
  async run<Result>(
    isRead: boolean,
    delivery: Delivery,
    work: () => Result | Promise<Result>,
  ): Promise<Result> {
    const close = this.open();
    try {
      const result = await (isRead ? this.#inLane(delivery, work) : work());
      if (!isRead) this.#charge(result, delivery);
      return result;
    } finally {
      close();
    }
  }

  async #inLane<Result>(delivery: Delivery, work: () => Result | Promise<Result>): Promise<Result> {
    await this.#turn(delivery);
    let isInLane = true;
    const leave = (): void => {
      if (isInLane) this.#busyLanes -= 1;
      isInLane = false;
      this.#advance();
    };
    const timer = setTimeout(leave, LANE_MS);
    try {
      const result = await work();
      if (this.#unsentBytes > MAX_OVERSHOOT_MB * MEGABYTE) throw tooMuchUnsent();
      this.#charge(result, delivery);
      return result;
    } finally {
      clearTimeout(timer);
      leave();
    }
  }

  async #turn(delivery: Delivery): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      const waiter = { delivery, resolve, reject };
      this.#waiters.add(waiter);
      this.#advance();
      if (!this.#waiters.has(waiter)) return;
      timer = setTimeout(() => this.#waiters.delete(waiter) && reject(tooMuchUnsent()), MAX_WAIT_MS);
    }).finally(() => clearTimeout(timer));
  }

  #advance(): void {
    const isFull = this.#unsentBytes > MAX_UNSENT_MB * MEGABYTE;
    for (const waiter of this.#waiters) {
      const { signal } = waiter.delivery;
      if (signal.aborted)
        waiter.reject(new PortholeError("unavailable", "The call was cancelled before it began."));
      else if (isFull && this.#holding.has(signal)) waiter.reject(tooMuchUnsent());
      else if (isFull) continue;
      else if (this.#busyLanes === LANES) return;
      else {
        this.#busyLanes += 1;
        waiter.resolve();
      }
      this.#waiters.delete(waiter);
    }
  }

  #charge(result: unknown, { signal, drained }: Delivery): void {
    if (signal.aborted) return;
    const bytes = JSON.stringify(result ?? null).length;
    this.#unsentBytes += bytes;
    const release = (): void => {
      this.#unsentBytes -= bytes;
      this.#advance();
    };
    if (drained) return void drained().then(release, release);
    this.#holding.add(signal);
    signal.addEventListener("abort", release);
  }
}

function tooMuch(what: string): PortholeError {
  return new PortholeError(
    "rate_limited",
    `This credential has over ${what}. Wait for some to finish, or ask for less at once.`,
  );
}

function tooMuchUnsent(): PortholeError {
  return tooMuch(`${MAX_UNSENT_MB} MB of answers on their way`);
}

/** Streams that no terminal is showing: those of runs seen lately, and of a run that is about to be shown. */
import type { Urls } from "../api/urls";
import { OutputStream } from "./output-stream";

const MAX_IDLE = 12;
/** An open stream counts as someone watching. */
const PATIENCE_MS = 5000;

/** By the stream's address, which names the box and the share link too. Oldest first. */
const idle = new Map<string, OutputStream>();

/** Connects while the run's record and the terminal's code are still on their way. Returns a function that calls it off. */
export function openAhead(urls: Urls, processId: string): () => void {
  const stream = takeStream(urls, processId);
  keep(stream);
  stream.connect();
  const callOff = (): void => {
    clearTimeout(timer);
    if (idle.get(stream.address) === stream) stream.leave();
  };
  const timer = setTimeout(callOff, PATIENCE_MS);
  return callOff;
}

/** Hand it to `leaveStream` afterwards. */
export function takeStream(urls: Urls, processId: string): OutputStream {
  const fresh = new OutputStream(urls, processId);
  const known = idle.get(fresh.address);
  idle.delete(fresh.address);
  return known ?? fresh;
}

export function leaveStream(stream: OutputStream): void {
  stream.leave();
  if (stream.remembersAll && !idle.has(stream.address)) keep(stream);
}

function keep(stream: OutputStream): void {
  idle.set(stream.address, stream);
  for (const oldest of [...idle.values()].slice(0, -MAX_IDLE)) {
    oldest.leave();
    idle.delete(oldest.address);
  }
}

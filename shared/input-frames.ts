/** Well under the server's limit for one frame, past which it closes the stream. */
const INPUT_FRAME_BYTES = 64 * 1024;

/** Cuts what is typed or pasted into the frames of a run's stream. */
export function* inputFrames<Backing extends ArrayBufferLike>(
  bytes: Uint8Array<Backing>,
): Generator<Uint8Array<Backing>> {
  for (let start = 0; start < bytes.length; start += INPUT_FRAME_BYTES)
    yield bytes.subarray(start, start + INPUT_FRAME_BYTES);
}

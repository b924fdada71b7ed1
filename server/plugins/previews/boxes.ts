import type { Duplex } from "node:stream";
import type { Identity } from "../../access/credentials";

/** One of this server's callers, or the holder of a share link that only a box knows. */
export type Visitor = Identity | { shareHash: string };

/** Tells a box which of its previews a hub's request is for. */
export const PREVIEW_HEADER = "porthole-preview";

/** What previews need of a hub's fleet. */
export interface Boxes {
  names(): string[];
  /** A connection to the box's gateway, on which every request is made as the visitor. */
  dial(box: string, visitor: Visitor, baseUrl: string): Promise<Duplex>;
  call(box: string, visitor: Visitor, tool: string, input: object): Promise<unknown>;
  /** The box's answer to `share_get`, if the secret is one of its links. An address may guess only so often. */
  findLink(
    box: string,
    secret: string,
    address: string,
  ): Promise<{ shareHash: string; share: unknown } | undefined>;
}

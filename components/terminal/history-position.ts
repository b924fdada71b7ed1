import { createParser, useQueryStates } from "nuqs";

/** A page of history: the one that ends at `offset`, or starts there. With no offset, the last or the first. */
export interface HistoryPosition {
  direction: "backward" | "forward";
  offset?: number;
}

export const NEWEST: HistoryPosition = { direction: "backward" };
export const OLDEST: HistoryPosition = { direction: "forward" };

/** In the URL: `newest`, `oldest`, `before-OFFSET` or `from-OFFSET`. */
const parseAsPosition = createParser<HistoryPosition>({
  parse(text) {
    if (text === "newest") return NEWEST;
    if (text === "oldest") return OLDEST;
    const [, side, offset] = /^(before|from)-(\d{1,15})$/.exec(text) ?? [];
    return side ? { direction: side === "before" ? "backward" : "forward", offset: Number(offset) } : null;
  },
  serialize({ direction, offset }) {
    if (direction === "backward") return offset === undefined ? "newest" : `before-${offset}`;
    return offset === undefined ? "oldest" : `from-${offset}`;
  },
  eq: (one, other) => one.direction === other.direction && one.offset === other.offset,
});

const parseAsOffset = createParser<number>({
  parse: (text) => (/^\d{1,15}$/.test(text) ? Number(text) : null),
  serialize: String,
});

export interface ByteRange {
  from: number;
  to: number;
}

/** In the URL: `FROM-TO`. */
const parseAsRange = createParser<ByteRange>({
  parse(text) {
    const [, from, to] = /^(\d{1,15})-(\d{1,15})$/.exec(text) ?? [];
    return Number(from) < Number(to) ? { from: Number(from), to: Number(to) } : null;
  },
  serialize: ({ from, to }) => `${from}-${to}`,
  eq: (one, other) => one.from === other.from && one.to === other.to,
});

const PLACE = { history: parseAsPosition, line: parseAsOffset, bytes: parseAsRange };

/** A page or a line of the history. Both are null while the terminal is shown. */
export interface HistoryPlace {
  position: HistoryPosition | null;
  /** The offset at which the marked line starts. */
  line: number | null;
  /** Output to draw by itself, so that a search's hit is neither drawn over nor lost in a long line. */
  bytes: ByteRange | null;
  moveTo: (position: HistoryPosition | null) => void;
  markLine: (offset: number) => void;
}

export function useHistoryPlace(): HistoryPlace {
  const [{ history, line, bytes }, setPlace] = useQueryStates(PLACE);
  return {
    position: history,
    line,
    bytes,
    moveTo: (position) => void setPlace({ history: position, line: null, bytes: null }),
    markLine: (offset) =>
      void setPlace({
        history: null,
        line: offset,
        bytes: bytes && offset >= bytes.from && offset < bytes.to ? bytes : null,
      }),
  };
}

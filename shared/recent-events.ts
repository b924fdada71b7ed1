/** How far back a new subscription can be told of events, so that a page need not wait for it before reading. */
export const RECENT_EVENTS_MS = 3000;

/** How the dashboard shows its key: in a header, or among a WebSocket's subprotocols, since that takes no header. */
export const KEY_HEADER = "porthole-key";
export const KEY_PROTOCOL_PREFIX = "porthole-key.";
/** Offered before the key, because a browser wants one of its subprotocols back. */
export const SOCKET_PROTOCOL = "porthole";

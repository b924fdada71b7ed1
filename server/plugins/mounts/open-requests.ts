import {
  isJSONRPCRequest,
  type RequestId,
  type StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";

/** An error code of our own, outside the range that JSON-RPC reserves. */
export const DROPPED_CODE = -31_503;
const DROPPED = "It closed the connection before it answered, and may or may not have done the work.";

/**
 * Ends each request together with its HTTP response, on a transport that is connected. The SDK alone lets a request
 * wait out its timeout once its stream is gone for good, and holds the socket of a cancelled one for ever.
 */
export function watchOpenRequests(transport: StreamableHTTPClientTransport): void {
  const open = new Map<RequestId | undefined, AbortController>();
  const [send, deliver] = [transport.send.bind(transport), transport.onmessage];

  transport.onmessage = (message) => {
    if (!("method" in message)) open.delete(message.id);
    deliver?.(message);
  };

  transport.send = async (message, options) => {
    if ("method" in message && message.method === "notifications/cancelled") {
      const request = open.get(message.params?.requestId as RequestId);
      return send(message, options).finally(() => request?.abort());
    }
    // The SDK watches a subscription's stream itself.
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return send(message, options);

    const { id } = message;
    const cancel = new AbortController();
    // In the 2026 protocol the SDK cancels by a signal of its own.
    const requestSignal = options?.requestSignal ?? cancel.signal;
    open.set(id, cancel);
    requestSignal.addEventListener("abort", () => open.delete(id));
    const onRequestStreamEnd = (): void => {
      if (open.delete(id)) deliver?.({ jsonrpc: "2.0", id, error: { code: DROPPED_CODE, message: DROPPED } });
    };
    try {
      await send(message, { ...options, requestSignal, onRequestStreamEnd });
    } catch (error) {
      open.delete(id);
      throw error;
    }
  };
}

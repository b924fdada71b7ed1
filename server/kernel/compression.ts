import type { IncomingMessage, ServerResponse } from "node:http";
import { constants } from "node:zlib";
import compression from "compression";
import { JSON_LINES } from "./replies";

type Middleware = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

const compress = compression({
  // Less than this arrives in the first burst of packets anyway.
  threshold: 8192,
  // Lines that report progress would wait in the compressor until the last had been written.
  filter: (_request, response) => response.getHeader("content-type") !== JSON_LINES,
  // The quickest settings, since the caller may be on this very box.
  level: 1,
  brotli: { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } },
}) as unknown as Middleware;

/**
 * Compresses what is then written to the response, if the caller accepts that. A compressed length tells whether two
 * parts of an answer are alike, so this is not for one that holds a secret beside text that a stranger can choose.
 */
export function compressAnswer(response: ServerResponse): void {
  compress(response.req, response, () => {});
}

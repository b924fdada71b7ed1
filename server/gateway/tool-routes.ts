import { compressAnswer } from "../kernel/compression";
import type { HttpRoute } from "../kernel/points";
import { sendJson } from "../kernel/replies";
import type { Arrivals } from "./arrivals";
import type { Calls } from "./calls";
import { readJson } from "./http";
import { answerWithProgress } from "./progress-lines";

/** The plain HTTP API: JSON in, JSON out. */
export function toolRoutes(calls: Calls, arrivals: Arrivals): HttpRoute[] {
  return [
    {
      methods: ["GET"],
      path: "/api/tools",
      async handle({ url, context }, response) {
        const tools = await calls.describeTools(context, url.searchParams.get("toolsets") || undefined);
        compressAnswer(response);
        sendJson(response, 200, { tools, toolsets: calls.dispatcher.toolsets() });
      },
    },
    {
      methods: ["POST"],
      path: "/api/tools/:name",
      async handle({ request, params, context }, response) {
        const [name, input] = [params.name ?? "", await readJson(request)];
        calls.compressAnswerOf(name, response);
        await answerWithProgress(request, response, (onProgress) => {
          const reporting = { ...context, onProgress };
          const once = request.headers["x-request-id"]
            ? arrivals.of(request)?.callOnce(name, input, reporting)
            : undefined;
          return once ?? calls.call(name, input, reporting);
        });
      },
    },
  ];
}

import type { HttpRoute } from "../kernel/points";
import type { Calls } from "./calls";
import { readJson, sendJson } from "./http";
import type { Repeats } from "./repeats";

/** The plain HTTP API: JSON in, JSON out. */
export function toolRoutes(calls: Calls, repeats: Repeats): HttpRoute[] {
  return [
    {
      methods: ["GET"],
      path: "/api/tools",
      handle: async ({ context }, response) =>
        sendJson(response, 200, { tools: await calls.describeTools(context) }),
    },
    {
      methods: ["POST"],
      path: "/api/tools/:name",
      async handle({ request, params, context }, response) {
        const [name, input] = [params.name ?? "", await readJson(request)];
        const mayBeRepeat = context.host !== undefined && Boolean(request.headers["x-request-id"]);
        sendJson(response, 200, await (mayBeRepeat ? repeats : calls).call(name, input, context));
      },
    },
  ];
}

import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { BusEvent } from "../../kernel/events";
import type { Plugin } from "../../kernel/plugin";
import { auditorsPoint, type HttpRoute, httpRoutesPoint } from "../../kernel/points";
import { defineTool } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { Journal } from "./journal";
import { Recorder } from "./recorder";
import { auditSettings } from "./settings";
import { auditEntry, type AuditFilter, auditFilter, Trail } from "./trail";

const READERS = { role: "admin", peopleOnly: true } as const;
const HOUR_MS = 3600 * 1000;
const EXPORT_PAGE = 1000;

const auditTools = (trail: Trail) => ({
  audit_list: defineTool({
    ...READERS,
    name: "audit_list",
    description:
      "List the calls that changed something, and all refusals, sign-ins and decisions, newest first.",
    toolset: "team",
    effect: "read",
    input: auditFilter.extend({
      limit: z.int().min(1).max(10_000).default(100),
      cursor: z
        .string()
        .regex(/^\d{1,15}$/, "expected the next_cursor of an earlier page")
        .optional(),
    }),
    output: z.object({ entries: z.array(auditEntry), next_cursor: z.string().optional() }),
    async run({ limit, cursor, ...filter }) {
      const entries = await trail.list(filter, limit + 1, cursor === undefined ? undefined : Number(cursor));
      const page = entries.slice(0, limit);
      return {
        entries: page,
        next_cursor: entries.length > limit ? String(page.at(-1)?.entry_id) : undefined,
      };
    },
  }),
});

function exportRoute(trail: Trail, dispatcher: Dispatcher): HttpRoute {
  const query = auditFilter.extend({ since_time: z.coerce.number().int().min(0).optional() });
  async function* lines(filter: AuditFilter): AsyncGenerator<string> {
    let page = await trail.list(filter, EXPORT_PAGE);
    while (page.length > 0) {
      yield page.map((entry) => `${JSON.stringify(entry)}\n`).join("");
      page = await trail.list(filter, EXPORT_PAGE, page.at(-1)?.entry_id);
    }
  }
  return {
    methods: ["GET"],
    path: "/api/audit.jsonl",
    async handle({ url, context }, response) {
      dispatcher.authorise(context.caller, READERS);
      const filter = validate(query, Object.fromEntries(url.searchParams), "query");
      response.writeHead(200, {
        "content-type": "application/jsonl; charset=utf-8",
        "content-disposition": 'attachment; filename="audit.jsonl"',
        "cache-control": "no-store",
      });
      await pipeline(Readable.from(lines(filter), { objectMode: false }), response, {
        signal: context.signal,
      });
    },
  };
}

export type AuditTools = ReturnType<typeof auditTools>;
export type AuditEvent = BusEvent<"audit.added", null>;

export const auditPlugin: Plugin<Services> = {
  id: "porthole.audit",
  name: "Audit",
  version: VERSION,
  description: "Keeps the trail of who changed what, and who was refused.",
  settings: auditSettings,
  async activate(context) {
    const { services, dispatcher, log } = context;
    const recorder = new Recorder(services.database, new Journal(services.home), log, () =>
      context.publish({
        type: "audit.added",
        resource: { type: "audit", id: "trail" },
        audience: READERS,
        data: null,
      } satisfies AuditEvent),
    );
    context.onRelease(() => recorder.close());
    await recorder.flush();
    context.contribute(auditorsPoint, recorder);
    const trail = new Trail(services.database, recorder);
    context.contributeTools(auditTools(trail));
    context.contribute(httpRoutesPoint, exportRoute(trail, dispatcher));

    const expire = (): void => {
      const { audit_days: days } = services.config.of(auditSettings).retention;
      if (days === 0) return;
      trail
        .removeBefore(services.believedTime.daysAgo(days))
        .catch((error: unknown) => log.error({ err: error }, "Old audit entries stay"));
    };
    expire();
    const timer = setInterval(expire, HOUR_MS);
    context.onRelease(() => clearInterval(timer));
  },
};

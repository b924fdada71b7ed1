import { z } from "zod";
import { processTable } from "../../system/process-table";
import { createSocketTable } from "../../system/sockets";
import type { IdeModel, LiveSource } from "../explorer/plugin";
import { findTopics } from "../intellij/plugin";
import type { Jvm } from "../jvm/plugin";
import { completeFromInstall } from "./install";
import { modelOf } from "./model";
import { type StructureReport, structureReport } from "./report";

const FINGERPRINT_MS = 10_000;
/** A mount's name has at most 32, and may need a number after it. */
const MAX_NAME_LENGTH = 28;

export function liveSourceOf(jvm: Jvm): LiveSource {
  const { id, kind, name, version, pid, install } = jvm;
  return {
    id,
    kind,
    name,
    version,
    pid,
    install,
    findTopics,
    fingerprint: () => jvm.ask("intellij.fingerprint", {}, z.string(), { timeoutMs: FINGERPRINT_MS }),
    async read(declared) {
      const report = await jvm.ask("intellij.structure", {}, structureReport.nullish());
      if (!report) return { plugins: [], warnings: [whyEmpty(jvm)] };
      const model = modelOf(report);
      completeFromInstall(model, report, declared);
      return { ...model, mcp_server: mcpServerOf(jvm, report) };
    },
  };
}

function whyEmpty({ kind }: Jvm): string {
  return kind === "intellij"
    ? "The IDE is still starting. Its plugins will show once it has."
    : "This JVM has not started an IntelliJ platform, so it has no plugins or extension points.";
}

/** A mount sends its calls to the port, so one that this process does not hold is never offered. */
function mcpServerOf({ pid, name }: Jvm, { mcp_server }: StructureReport): IdeModel["mcp_server"] {
  const entry = mcp_server && processTable.find(pid);
  if (!mcp_server || !entry) return undefined;
  const { port, token_file: file } = mcp_server;
  const table = createSocketTable();
  const sockets = table
    .list()
    .filter((socket) => socket.port === port && socket.address.endsWith("127.0.0.1"));
  if (![...table.holders(sockets, [entry]).values()].includes(pid)) return undefined;
  return {
    name: (name.toLowerCase().match(/[a-z\d]+/g) ?? ["ide"]).join("-").slice(0, MAX_NAME_LENGTH),
    url: `http://127.0.0.1:${port}/sse`,
    type: "sse",
    token: file ? { header: "IJ_MCP_AUTH_TOKEN", file } : undefined,
  };
}

import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { OfRun, ProcessUsage } from "@/server/plugins/monitor/schemas";
import { useMay } from "../api/caller";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { AddPort } from "../previews/add-port";
import { OpenLink } from "../previews/open-link";
import { PalettePart } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { formatBytes, formatPercent } from "../ui/format";
import { ProjectTag } from "../ui/project-tag";
import { revealBidi } from "../ui/reveal";
import { Table } from "../ui/table";

type Port = ToolOutputs["host_list_ports"]["ports"][number];
type Holder = Partial<Pick<ProcessUsage, "pid" | "name" | "command">> & OfRun;

const WIDE_ONLY = "@max-xl:hidden";
const RUN_COLUMN = "w-32 @xl:w-52";

export function ProcessTable({
  label,
  rows,
  showRun,
}: {
  label: string;
  rows: (ProcessUsage & OfRun)[];
  showRun?: boolean;
}): ReactNode {
  return (
    <Table label={label}>
      <thead>
        <tr>
          <th className={clsx("w-20", WIDE_ONLY)}>Pid</th>
          <th>Process</th>
          {showRun && <th className={RUN_COLUMN}>Run</th>}
          <th className="w-16 text-right" title="100% is one core">
            CPU
          </th>
          <th className="w-20 text-right">Memory</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.pid}>
            <td className={clsx("text-muted", WIDE_ONLY)}>{row.pid}</td>
            <ProcessCell holder={row} />
            {showRun && <RunCell holder={row} rowName={`pid ${row.pid}`} />}
            <td className="text-right">{formatPercent(row.cpu_percent)}</td>
            <td className="text-right">{formatBytes(row.memory_bytes)}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function PortTable({ ports }: { ports: Port[] }): ReactNode {
  const mayOpen = useMay()("preview_open");
  return (
    <Table label="Listening ports">
      <thead>
        <tr>
          <th className="w-16 @xl:w-20">Port</th>
          <th className={clsx("w-32", WIDE_ONLY)}>Address</th>
          <th>Process</th>
          <th className={RUN_COLUMN}>Run</th>
          <th className={clsx("w-20 text-right", WIDE_ONLY)}>Pid</th>
          {mayOpen && (
            <th className="w-16">
              <span className="sr-only">Preview</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {/* With SO_REUSEPORT, one process may listen twice on the same address. */}
        {[...new Map(ports.map((row) => [`${row.address} ${row.port} ${row.pid}`, row]))].map(
          ([key, row]) => (
            <tr key={key}>
              <td className="font-mono text-xs font-medium">{row.port}</td>
              <td title={row.address} className={clsx("font-mono text-xs text-muted", WIDE_ONLY)}>
                {row.address}
              </td>
              <ProcessCell holder={row} />
              <RunCell holder={row} rowName={`port ${row.port}`} />
              <td className={clsx("text-right text-muted", WIDE_ONLY)}>{row.pid}</td>
              {mayOpen && (
                <td className="px-0! text-right">
                  {row.process_id ? (
                    <OpenLink processId={row.process_id} port={row.port} name={row.run_name} />
                  ) : (
                    <AddPort port={row.port} program={row.name} />
                  )}
                </td>
              )}
            </tr>
          ),
        )}
      </tbody>
    </Table>
  );
}

function ProcessCell({ holder: { name, command } }: { holder: Holder }): ReactNode {
  if (name === undefined) {
    return (
      <td title="Porthole may not look into other users' processes" className="text-muted">
        Hidden
      </td>
    );
  }
  const detail = `${command} `.startsWith(`${name} `) ? command?.slice(name.length) : command;
  return (
    <td title={command && revealBidi(command)} className="text-muted">
      <span className="text-ink">{revealBidi(name)}</span>
      {detail && <span className={clsx("ml-2 font-mono text-xs", WIDE_ONLY)}>{revealBidi(detail)}</span>}
    </td>
  );
}

function RunCell({ holder, rowName }: { holder: Holder; rowName: string }): ReactNode {
  const { process_id, run_name, branch, started_by } = holder;
  const { urls } = useClient();
  if (!process_id)
    return (
      <td title="It is not one of Porthole's runs" className="text-muted">
        –
      </td>
    );
  return (
    <td title={`Started by ${started_by}`} className="text-muted">
      <PalettePart name={rowName}>
        <Link href={urls.runPath(process_id)} className="text-accent underline underline-offset-2">
          {revealBidi(run_name ?? "Unnamed")}
        </Link>
      </PalettePart>
      {branch !== undefined && <ProjectTag of={{ branch }} className="ml-2 inline-flex! align-middle" />}
      <span className={clsx("ml-2 text-xs", WIDE_ONLY)}>{started_by}</span>
    </td>
  );
}

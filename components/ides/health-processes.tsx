import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { IdeProcess } from "@/server/plugins/ides/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { formatBytes, formatCount, formatPercent } from "../ui/format";
import { revealBidi } from "../ui/reveal";
import { ErrorState } from "../ui/states";
import { Table } from "../ui/table";
import { PartHeading, type PluginName } from "./incidents";

const LOOK_AGAIN_MS = 2000;
const MAX_ROWS = 500;
const DEEPEST_INDENT = 6;
const WIDE_ONLY = "@max-xl:hidden";

type Program = { ide_id: string } | { pid: number };

function useProcesses(program: Program) {
  const options = { staleTime: 0, refetchInterval: LOOK_AGAIN_MS };
  return useQuery(
    useClient().tools.ide_list_processes.queryOptions({ ...program, limit: MAX_ROWS }, options),
  );
}

/** The processes of a program that need have no window open, nor be attached. */
export function ProgramProcesses({ pid }: { pid: number }): ReactNode {
  const name = useProcesses({ pid }).data?.name;
  return (
    <section aria-label="Health" tabIndex={0} className="h-full overflow-y-auto">
      <div className="mx-auto max-w-6xl p-3 sm:p-5">
        <Processes program={{ pid }} title={name && `Processes of ${name}`} />
      </div>
    </section>
  );
}

interface Props {
  program: Program;
  title?: string;
  pluginName?: PluginName;
}

export function Processes({ program, title = "Processes", pluginName = (id) => id }: Props): ReactNode {
  const { data, error, refetch } = useProcesses(program);
  const mayStop = useMay()("ide_stop_process");
  const [stopping, setStopping] = useState<IdeProcess>();
  if (error) return <ErrorState title="Its processes could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <PartHeading title={title} note="Measuring…" />;

  const { processes, total } = data;
  const abandoned = processes.filter((row) => row.abandoned).length;
  const notes = [
    abandoned > 0 && `${formatCount(abandoned, "extension host")} with no window.`,
    total > processes.length && `These are the first ${processes.length} of ${total}.`,
  ];
  return (
    <div>
      <PartHeading title={title} note={notes.filter(Boolean).join(" ")} />
      <Table label="Processes">
        <thead>
          <tr>
            <th>Process</th>
            <th className={clsx("w-20", WIDE_ONLY)}>Pid</th>
            <th className="w-14 text-right @xl:w-16" title="100% is one core">
              CPU
            </th>
            <th className="w-20 text-right">Memory</th>
            {mayStop && (
              <th className="w-17">
                <span className="sr-only">Actions</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {processes.map((row) => (
            <tr key={row.member_id}>
              <td>
                <Identity row={row} program={program} pluginName={pluginName} />
              </td>
              <td className={clsx("text-muted", WIDE_ONLY)}>{row.pid}</td>
              <td className="text-right">{formatPercent(row.cpu_percent)}</td>
              <td className="text-right">{formatBytes(row.memory_bytes)}</td>
              {mayStop && (
                <td title={row.protected} className="px-1! text-right">
                  {!row.protected && (
                    <Button
                      variant="ghost"
                      aria-label={`Stop ${titleOf(row)}`}
                      onClick={() => setStopping(row)}
                    >
                      Stop
                    </Button>
                  )}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
      {stopping && <StopDialog program={program} row={stopping} onClose={() => setStopping(undefined)} />}
    </div>
  );
}

function Identity({
  row,
  program,
  pluginName,
}: Required<Omit<Props, "title">> & { row: IdeProcess }): ReactNode {
  const { urls } = useClient();
  const { depth, plugin_id, window, ide_id, abandoned } = row;
  const isShown = "ide_id" in program && program.ide_id === ide_id;
  return (
    <div
      className="flex flex-wrap items-baseline gap-x-2 py-1 *:max-w-full *:truncate"
      style={{ paddingLeft: `${Math.min(depth, DEEPEST_INDENT) * 0.75}rem` }}
    >
      <span className="font-medium">{kindOf(row) ?? revealBidi(row.name)}</span>{" "}
      {row.role === "terminal" && <span className="text-muted">{revealBidi(row.name)}</span>}{" "}
      {plugin_id && <span className="text-muted">{pluginName(plugin_id)}</span>}{" "}
      {ide_id && !isShown && !abandoned ? (
        <Link href={urls.idePath(ide_id, "health")} className="text-accent underline underline-offset-2">
          {window}
        </Link>
      ) : (
        window && <span className="text-muted">{isShown ? "this window" : window}</span>
      )}{" "}
      {abandoned && <span className="font-medium text-warning">Abandoned</span>}
    </div>
  );
}

/** Such as "Extension host". Undefined where the program's own name tells more. */
function kindOf({ role }: IdeProcess): string | undefined {
  if (role === "other" || role === "main") return undefined;
  return role.charAt(0).toUpperCase() + role.slice(1).replaceAll("_", " ");
}

const titleOf = (row: IdeProcess): string =>
  `${kindOf(row)?.toLowerCase() ?? revealBidi(row.name)} (pid ${row.pid})`;

function consequenceOf({ role, abandoned, depth }: IdeProcess): string {
  if (depth === 0 || role === "server") return "This is the IDE itself, so all of its windows stop working.";
  if (abandoned)
    return "No window is connected to it. One that has only lost its network will have to be reloaded.";
  if (role === "extension_host") return "Its window loses its extensions until they have been started again.";
  if (role === "terminal_host") return "All of the IDE's terminals are closed.";
  return "The IDE may start it again.";
}

function StopDialog({
  program,
  row,
  onClose,
}: {
  program: Program;
  row: IdeProcess;
  onClose: () => void;
}): ReactNode {
  const { tools, cache } = useClient();
  const stop = useMutation(
    tools.ide_stop_process.mutationOptions({
      onSuccess({ surviving_pids }) {
        if (surviving_pids.length === 0) toast.success(`Stopped ${titleOf(row)}`);
        else toast.error(`These pids could not be ended: ${surviving_pids.join(", ")}.`);
        onClose();
      },
      onSettled: () => void cache.invalidateQueries(tools.ide_list_processes.pathFilter()),
    }),
  );
  return (
    <ConfirmDialog
      title={`Stop ${titleOf(row)}?`}
      action="Stop"
      mutation={stop}
      onConfirm={() => stop.mutate({ ...program, member_id: row.member_id })}
      onClose={onClose}
    >
      It ends, with all the processes that it started. {consequenceOf(row)}
    </ConfirmDialog>
  );
}

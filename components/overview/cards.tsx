import { useQuery } from "@tanstack/react-query";
import { AppWindow, Bot, Globe, ListTree, Plug, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useOpenIde } from "../ides/use-open-ide";
import { detailOf, firstViewOf, iconOf, useRunningIdes } from "../ides/use-running-ides";
import { OpenLink } from "../previews/open-link";
import { projectText } from "../processes/run-status";
import { useNavigate } from "../shell/navigation";
import { useStacks } from "../stacks/selection";
import { stackLook, stackName, stackSummary } from "../stacks/status";
import { useStarts } from "../stacks/use-starts";
import { revealBidi } from "../ui/reveal";
import { Card, type Row } from "./card";

/** Of absolute paths. They would fill a row before it said which program it is. */
const FOLDERS = /(?<=^| )\/\S*\/(?=\S)/g;

export function Stacks(): ReactNode {
  const { urls } = useClient();
  const rows = useStacks().data?.map((stack): Row => {
    const { icon, tone } = stackLook(stack);
    const [id, label] = [stack.stack_id, stackName(stack)];
    return { id, icon, tone, label, detail: stackSummary(stack), href: urls.stackPath({ id }) };
  });
  return rows?.length ? <Card title="Stacks" rows={rows} /> : null;
}

export function Project(): ReactNode {
  const { starts, problems, directory } = useStarts();
  if (!useMay()("stack_discover")) return null;
  const isEmpty = directory !== undefined && starts.length === 0;
  return (
    <Card
      title="Start from this project"
      aside={directory && revealBidi(directory)}
      rows={directory === undefined ? undefined : starts}
      note={
        problems.join(" ") || (isEmpty ? "It has no stack file, VS Code task or package.json script." : "")
      }
    />
  );
}

export function Ports(): ReactNode {
  const { tools, urls } = useClient();
  const { data, error } = useQuery(tools.host_list_ports.queryOptions({}, { staleTime: 0 }));
  // A server that listens on IPv4 and IPv6 is one row.
  const ports = data && [...new Map(data.ports.map((held) => [held.port, held])).values()];
  const rows = ports
    ?.toSorted((a, b) => Number(!a.process_id) - Number(!b.process_id) || Number(!a.name) - Number(!b.name))
    .map(({ port, process_id, run_name, name, command, ...project }): Row => ({
      id: String(port),
      icon: process_id ? SquareTerminal : Globe,
      label: `:${port}`,
      detail: [
        revealBidi(run_name ?? command?.replaceAll(FOLDERS, "") ?? name ?? "Another user's process"),
        projectText(project),
      ]
        .filter(Boolean)
        .join(" · "),
      href: process_id ? urls.runPath(process_id) : urls.hostsPath("box"),
      extra: process_id && <OpenLink processId={process_id} port={port} name={run_name} />,
    }));
  return <Card title="Listening ports" rows={rows} note={error?.message} />;
}

export function RunningIdes(): ReactNode {
  const { urls } = useClient();
  const may = useMay();
  const navigate = useNavigate();
  const { open, dialog } = useOpenIde((ideId, view) => navigate(urls.idePath(ideId, view)));
  const rows = useRunningIdes().data?.ides.flatMap((ide): Row[] => {
    const row = { id: String(ide.pid), icon: iconOf(ide), label: ide.name, detail: detailOf(ide) };
    const linkTo = (id: string) => ({
      ...row,
      id,
      tone: "text-success",
      href: urls.idePath(id, firstViewOf(ide)),
    });
    if (ide.windows?.length)
      return ide.windows.map(({ ide_id, name, pid }) => ({
        ...linkTo(ide_id),
        label: name,
        detail: `${ide.name} · pid ${pid}`,
      }));
    if (ide.ide_id) return [linkTo(ide.ide_id)];
    const verb = ide.attached ? "Connect" : "Attach";
    const tree: Row[] =
      ide.kind === "vscode"
        ? [
            {
              id: `tree ${ide.pid}`,
              icon: ListTree,
              label: `Processes of ${ide.name}`,
              detail: `pid ${ide.pid}`,
              href: urls.explorerPath(`?pid=${ide.pid}`),
            },
          ]
        : [];
    return ide.attached || may("ide_attach") ? [{ ...row, verb, run: () => open(ide) }, ...tree] : tree;
  });
  return (
    <>
      {rows?.length ? <Card title="Running IDEs and JVMs" rows={rows} /> : null}
      {dialog}
    </>
  );
}

export function Ides(): ReactNode {
  const { tools, urls } = useClient();
  const { data, error } = useQuery(tools.arch_list_ides.queryOptions({}));
  const rows = data?.ides
    .filter(({ counts }) => counts === "declared")
    .map(({ ide_id, name, version, extensions_path }): Row => ({
      id: ide_id,
      icon: AppWindow,
      label: name,
      detail: [version, extensions_path].filter(Boolean).join(" · "),
      href: urls.idePath(ide_id),
    }));
  const none = "None was found in the usual places. The Explorer can add one by its path.";
  return <Card title="IDEs" rows={rows} note={error?.message ?? (rows?.length === 0 ? none : "")} />;
}

export function Agents(): ReactNode {
  const { urls } = useClient();
  const connect: Row = {
    id: "connect",
    icon: Plug,
    label: "Connect your own",
    detail: "Any MCP client",
    href: urls.view("/connect"),
  };
  const chat: Row = {
    id: "chat",
    icon: Bot,
    label: "Chat with one here",
    detail: "It outlives this tab",
    href: urls.chatPath("new"),
  };
  return <Card title="Coding agents" rows={useMay()("agent_new_chat") ? [connect, chat] : [connect]} />;
}

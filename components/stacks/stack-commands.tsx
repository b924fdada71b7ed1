"use client";

import { Boxes, FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { type Command, useCommands } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { usePalette } from "../shell/palette-provider";
import { OpenStackDialog } from "./open-stack-dialog";
import { useOpenStack, useStacks } from "./selection";
import { serviceLook, stackLook, stackName, stackSummary } from "./status";
import { useExample, useStarts } from "./use-starts";

/** Offers `stack.open` in every view, and puts the stacks and the project's starts into the palette. */
export function StackCommands(): ReactNode {
  const may = useMay();
  const { search } = usePalette();
  const [dialogOpen, setDialogOpen] = useState(false);
  const open: Command = {
    id: "stack.open",
    group: "Actions",
    label: "Open a stack file…",
    icon: FolderOpen,
    run: () => setDialogOpen(true),
  };
  useCommands(may("stack_up") ? [open] : []);

  return (
    <>
      {search !== undefined && may("stack_list") && <PaletteEntries search={search.trim()} />}
      {dialogOpen && <OpenStackDialog onClose={() => setDialogOpen(false)} />}
    </>
  );
}

function PaletteEntries({ search }: { search: string }): null {
  const { urls } = useClient();
  const navigate = useNavigate();
  const { start: run } = useExample();
  const { starts } = useStarts();
  const { data: stacks = [] } = useStacks();
  const open = useOpenStack();
  const services = stacks.flatMap((stack) =>
    stack.services.map((service): Command => ({
      id: `service:${stack.stack_id}:${service.name}`,
      group: "Stacks",
      label: service.name,
      icon: serviceLook(service).icon,
      detail: `${serviceLook(service).label} · service of ${stackName(stack)}`,
      run: () => navigate(urls.stackPath({ id: stack.stack_id, service: service.name })),
    })),
  );
  const example: Command[] = run
    ? [{ id: "stack.example", group: "Start", label: "Start the example stack", icon: Boxes, run }]
    : [];
  useCommands([
    ...starts.map((start): Command => ({ ...start, group: "Start", label: `Start ${start.label}` })),
    ...example,
    ...stacks.map((stack): Command => ({
      id: `stack:${stack.stack_id}`,
      group: "Stacks",
      label: stackName(stack),
      icon: stackLook(stack).icon,
      detail: stackSummary(stack),
      keywords: stack.file,
      run: () => open(stack.stack_id),
    })),
    ...(search ? services : []),
  ]);
  return null;
}

"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { quote } from "shlex";
import { toast } from "sonner";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { TypeAhead } from "../terminal/type-ahead";
import { LaunchDialog } from "./launch-dialog";
import { useLaunch } from "./use-launch";

/** Offers the commands `process.launch` and `process.terminal` in every view. */
export function Launcher(): ReactNode {
  const may = useMay();
  return may("launch_process") && <LaunchCommands />;
}

function LaunchCommands(): ReactNode {
  const { tools, cache } = useClient();
  const { launch } = useLaunch();
  const [dialogOpen, setDialogOpen] = useState(false);

  const openTerminal = useMutation({
    async mutationFn(typeAhead: TypeAhead) {
      const { shell } = await cache.fetchQuery(tools.host_get_info.queryOptions({}));
      const launched = await launch({ command: `${quote(shell)} -l`, show_in_terminal: true });
      typeAhead.processId = launched.process_id;
    },
    onError(error, typeAhead) {
      typeAhead.end();
      toast.error(error.message);
    },
  });

  useCommands([
    {
      id: "process.launch",
      group: "Actions",
      label: "Launch a process…",
      icon: Plus,
      key: "n",
      run: () => setDialogOpen(true),
    },
    {
      id: "process.terminal",
      group: "Actions",
      label: "New terminal",
      icon: SquareTerminal,
      key: "t",
      run: () => openTerminal.mutate(TypeAhead.begin()),
    },
  ]);

  return dialogOpen && <LaunchDialog onClose={() => setDialogOpen(false)} />;
}

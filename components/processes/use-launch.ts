import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { useRunSelection } from "./selection";

export const RUN_PANE_ID = "run-pane";

/** In pixels: a terminal's cell, and what the header and margins take of the pane. */
const CELL = { width: 7.8, height: 19 };
const CHROME = { width: 26, height: 124 };

/** Launches a process and opens it. */
export function useLaunch() {
  const { tools } = useClient();
  const { select } = useRunSelection();
  const { mutateAsync, isPending, error } = useMutation(
    tools.launch_process.mutationOptions({
      onSuccess({ process_id, reused }, { name }) {
        if (reused) toast(`“${name}” is already running, so nothing new was started.`);
        select(process_id);
      },
    }),
  );
  const launch: typeof mutateAsync = (input, options) =>
    mutateAsync({ ...expectedTerminalSize(), ...input }, options);
  return { launch, isPending, error };
}

/** Near enough that a program's first lines are laid out for the pane. The terminal then sets it exactly. */
function expectedTerminalSize(): { cols: number; rows: number } {
  const pane = document.getElementById(RUN_PANE_ID) ?? document.querySelector("main") ?? document.body;
  const cells = (pixels: number, cellSize: number): number =>
    Math.min(500, Math.max(10, Math.floor(pixels / cellSize)));
  return {
    cols: cells(pane.clientWidth - CHROME.width, CELL.width),
    rows: cells(pane.clientHeight - CHROME.height, CELL.height),
  };
}

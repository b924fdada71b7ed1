import { type ReactNode, useEffect } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { usePlaceLinks } from "../terminal/place-links";
import { Placeholder } from "../terminal/placeholder";
import { useOpenPlace } from "../terminal/use-open-place";
import { useTerminalSession } from "../terminal/use-terminal-session";

/** It only watches, so it never takes the keyboard or resizes the program. */
export function TileTerminal({ run }: { run: ProcessInfo }): ReactNode {
  const isPty = run.show_in_terminal;
  const { container, session, state } = useTerminalSession(run.process_id, isPty, {
    mayType: false,
    isTile: true,
  });
  // Every key is left to the browser, so that Tab moves on and copying works.
  useEffect(() => session?.terminal.attachCustomKeyEventHandler(() => false), [session]);
  usePlaceLinks(session?.terminal, useOpenPlace(run.working_directory));
  return (
    <>
      <div
        ref={container}
        className="absolute inset-0 isolate box-content overflow-auto py-1 pl-3 [&>.xterm]:min-w-fit"
      />
      <Placeholder state={state} isPty={isPty} />
    </>
  );
}

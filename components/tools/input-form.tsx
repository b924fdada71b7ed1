import { Copy, Play, Square, TextCursorInput } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { copyText } from "../ui/clipboard";
import { Field, FormError, TextArea } from "../ui/field";
import { isMac } from "../ui/platform";
import { Segmented } from "../ui/segmented";
import { Tooltip } from "../ui/tooltip";
import { RESULT_ID } from "./call-result";
import { MISSING, type Problems } from "./form/draft";
import { emptyEntry, type Entry, formEntry, hasForm, jsonEntry, readEntry, WHOLE_INPUT } from "./form/entry";
import { Contents } from "./form/fields";
import { shapeOf } from "./form/shape";
import type { ToolInfo } from "./selection";
import { cliCommand, curlCommand } from "./shell-commands";
import { isRunning, useWorkbench } from "./workbench";

const NO_PROBLEMS: Problems = new Map();
const DOES_NOT_FIT =
  "The form cannot hold this input exactly, so it stays as JSON. The cause may be a null, an empty value, an unknown field or a wrong type.";

export function InputForm({ tool }: { tool: ToolInfo }): ReactNode {
  const { urls, host } = useClient();
  const workbench = useWorkbench();
  const form = useRef<HTMLFormElement>(null);
  const [checked, setChecked] = useState(false);
  const [unfitEntry, setUnfitEntry] = useState<Entry>();

  const shape = useMemo(() => shapeOf(tool.input_schema), [tool.input_schema]);
  const { entry = emptyEntry(shape), shownCallId } = workbench.pane(tool.name);
  const { input, problems } = readEntry(shape, entry);
  const shownProblems = checked ? problems : NO_PROBLEMS;
  const running = workbench.calls.find((call) => call.id === shownCallId && isRunning(call));
  const setEntry = (next: Entry): void => workbench.updatePane(tool.name, { entry: next });

  const focusFirst = (selector: string): void => form.current?.querySelector<HTMLElement>(selector)?.focus();
  const showProblems = (): void => {
    flushSync(() => setChecked(true));
    focusFirst("[aria-invalid=true]");
  };

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (running) return;
    if (problems.size > 0) return showProblems();
    void workbench.run(tool.name, input).then(() => {
      // In one column, the result is below the form.
      if (form.current) document.getElementById(RESULT_ID)?.scrollIntoView({ block: "nearest" });
    });
  };

  const switchTo = (mode: Entry["mode"]): void => {
    // What cannot be read would be lost on the way. A field that is still to be filled loses nothing.
    if ([...problems.values()].some((problem) => problem !== MISSING)) return showProblems();
    const next = mode === "json" ? jsonEntry(input) : formEntry(shape, input);
    if (next) setEntry(next);
    else setUnfitEntry(entry);
  };

  const copy = (command: string): void => {
    if (problems.size > 0) showProblems();
    else void copyText(command, "Command");
  };
  const copyCurl = (): void => copy(curlCommand(urls.tool(tool.name), input));
  const copyCli = (): void => copy(cliCommand(tool.name, input, host));

  const reset = (): void => {
    setChecked(false);
    setEntry(entry.mode === "json" ? jsonEntry({}) : emptyEntry(shape));
  };

  useCommands([
    {
      id: "tool.focus",
      group: "Go to",
      label: "The tool's input",
      icon: TextCursorInput,
      run: () => focusFirst("textarea, select, input:not([aria-hidden]), [type=submit]"),
    },
    { id: "tool.curl", group: "Actions", label: "Copy as curl", icon: Copy, run: copyCurl },
    { id: "tool.cli", group: "Actions", label: "Copy as CLI", icon: Copy, run: copyCli },
  ]);

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- The key comes up from the form's controls.
    <form ref={form} aria-label="Input" onSubmit={submit} onKeyDown={submitOnControlEnter} noValidate>
      <div className="flex flex-col gap-3 p-4">
        <div className="flex items-center gap-1.5">
          <h3 className="mr-auto font-semibold">Input</h3>
          <Button variant="ghost" onClick={reset}>
            Reset
          </Button>
          {hasForm(shape) && (
            <Segmented
              label="Enter as"
              value={entry.mode}
              options={{ form: "Form", json: "JSON" }}
              onChange={switchTo}
            />
          )}
        </div>
        {entry.mode === "json" ? (
          <Field label="Input as JSON" hint="Sent as it stands." error={shownProblems.get(WHOLE_INPUT)}>
            {(control) => (
              <TextArea
                {...control}
                value={entry.text}
                onChange={({ target }) => setEntry({ mode: "json", text: target.value })}
                className="max-h-[60dvh]! min-h-40! font-mono"
              />
            )}
          </Field>
        ) : shape.kind === "object" && shape.properties.length === 0 ? (
          <p className="text-muted">This tool takes no input.</p>
        ) : (
          <Contents
            label="input"
            shape={shape}
            path={WHOLE_INPUT}
            draft={entry.draft}
            problems={shownProblems}
            onChange={(draft) => setEntry({ mode: "form", draft })}
          />
        )}
        {unfitEntry === entry && <FormError>{DOES_NOT_FIT}</FormError>}
      </div>
      <div className="sticky bottom-0 flex flex-wrap items-center gap-1.5 border-t bg-canvas py-2.5 pr-2 pl-4">
        <Tooltip label="Blank fields are not sent" shortcut={isMac() ? "⌘Enter" : "Ctrl+Enter"}>
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            aria-disabled={Boolean(running)}
            className="aria-disabled:opacity-45"
          >
            Run
          </Button>
        </Tooltip>
        {running && (
          <Button icon={Square} onClick={running.cancel}>
            Cancel
          </Button>
        )}
        <Tooltip label="Takes the token from $PORTHOLE_TOKEN">
          <Button
            variant="ghost"
            icon={Copy}
            aria-label="Copy as curl"
            onClick={copyCurl}
            className="ml-auto"
          >
            curl
          </Button>
        </Tooltip>
        <Tooltip label="For a shell on this box">
          <Button variant="ghost" icon={Copy} aria-label="Copy as CLI" onClick={copyCli}>
            CLI
          </Button>
        </Tooltip>
      </div>
    </form>
  );
}

function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

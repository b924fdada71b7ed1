import { Play } from "lucide-react";
import { type ChangeEvent, type KeyboardEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { parseDotenv } from "@/shared/dotenv";
import { useCaller } from "../api/caller";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Field, FormError, Input, TextArea } from "../ui/field";
import { isForInputMethod } from "../ui/input-method";
import { Segmented } from "../ui/segmented";
import { useLaunch } from "./use-launch";

const EMPTY_DRAFT = {
  command: "",
  name: "",
  directory: "",
  environment: "",
  timeout: "",
  memory: "",
  watch: "",
};

const MODE_HINTS = {
  terminal: "Colours, prompts and full-screen programs work.",
  pipes: "stdout and stderr are kept apart.",
};

const RESTART_OPTIONS = { no: "Never", on_failure: "On failure", always: "Always" };

type Draft = typeof EMPTY_DRAFT;
type Problems = Partial<Record<keyof Draft, string>>;

export function LaunchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const user = useCaller();
  const { launch, isPending, error } = useLaunch();
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const [mode, setMode] = useState<keyof typeof MODE_HINTS>("terminal");
  const [restart, setRestart] = useState<keyof typeof RESTART_OPTIONS>("no");
  const [submitted, setSubmitted] = useState(false);
  const problems = findProblems(draft);
  const shown = submitted ? problems : {};

  const bind = (field: keyof Draft) => ({
    value: draft[field],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setDraft({ ...draft, [field]: target.value }),
  });

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setSubmitted(true);
    if (isPending || Object.values(problems).some(Boolean)) return;
    launch(
      {
        command: draft.command,
        name: draft.name.trim() || undefined,
        working_directory: draft.directory.trim() || undefined,
        dotenv: draft.environment || undefined,
        timeout_seconds: Number(draft.timeout),
        memory_limit_mb: Number(draft.memory),
        show_in_terminal: mode === "terminal",
        restart,
        watch: draft.watch
          // A comma within braces belongs to a glob, as in src/*.{ts,css}.
          .split(/,(?![^{]*})/)
          .map((path) => path.trim())
          .filter(Boolean),
      },
      { onSuccess: onClose },
    ).catch(() => undefined); // The form shows the error.
  };

  return (
    <Dialog title="Launch a process" onClose={onClose}>
      <form onSubmit={submit} noValidate>
        <div className="flex flex-col gap-3.5 p-4">
          <Field label="Command" hint="A shell line. Shift+Enter adds another." error={shown.command}>
            {(control) => (
              <TextArea
                {...control}
                {...bind("command")}
                onKeyDown={submitOnEnter}
                placeholder="npm run dev"
                className="font-mono"
              />
            )}
          </Field>
          <Field label="Directory">
            {(control) => (
              <Input {...control} {...bind("directory")} placeholder={user?.project} className="font-mono" />
            )}
          </Field>
          <div className="grid grid-cols-2 gap-3 sm:grid-cols-3 max-sm:*:first:col-span-2">
            <Field label="Name">
              {(control) => <Input {...control} {...bind("name")} maxLength={100} placeholder="Optional" />}
            </Field>
            <Field label="Timeout in seconds" error={shown.timeout}>
              {(control) => (
                <Input {...control} {...bind("timeout")} inputMode="decimal" placeholder="None" />
              )}
            </Field>
            <Field label="Memory limit in MB" error={shown.memory}>
              {(control) => <Input {...control} {...bind("memory")} inputMode="decimal" placeholder="None" />}
            </Field>
          </div>
          <Field
            label="Environment"
            hint="KEY=VALUE lines, as in a .env file, added to the server's own."
            error={shown.environment}
          >
            {(control) => (
              <TextArea {...control} {...bind("environment")} placeholder="PORT=3000" className="font-mono" />
            )}
          </Field>
          <div className="flex gap-3 max-sm:flex-col">
            <div className="flex flex-col gap-1">
              <span aria-hidden className="text-xs font-medium">
                Restart
              </span>
              <Segmented label="Restart" value={restart} options={RESTART_OPTIONS} onChange={setRestart} />
            </div>
            <div className="min-w-0 grow">
              <Field label="Watched paths" hint="A change restarts it. Separate them with commas.">
                {(control) => (
                  <Input {...control} {...bind("watch")} placeholder="src, .env" className="font-mono" />
                )}
              </Field>
            </div>
          </div>
          <div className="flex items-center gap-3">
            <Segmented
              label="Run on"
              value={mode}
              options={{ terminal: "Terminal", pipes: "Pipes" }}
              onChange={setMode}
            />
            <p className="text-xs text-muted">{MODE_HINTS[mode]}</p>
          </div>
          {error && <FormError>{error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" icon={Play} aria-busy={isPending}>
            Launch
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

function findProblems({ command, environment, timeout, memory }: Draft): Problems {
  const [badLine] = parseDotenv(environment).badLines;
  return {
    command: command.trim() === "" ? "Enter a command to run." : undefined,
    environment: badLine && `Line ${badLine.line}: ${badLine.reason}.`,
    timeout: limitProblem(timeout, "seconds"),
    memory: limitProblem(memory, "megabytes"),
  };
}

function limitProblem(text: string, unit: string): string | undefined {
  const limit = Number(text);
  return Number.isFinite(limit) && limit >= 0 ? undefined : `Enter a number of ${unit}, or leave it empty.`;
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || isForInputMethod(event)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

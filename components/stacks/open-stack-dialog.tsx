import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Play } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Field, FormError, Input, Select } from "../ui/field";
import { formatCount } from "../ui/format";
import { IconButton } from "../ui/icon-button";
import { Warnings } from "./notices";
import { useStackUp } from "./use-starts";

/** Shows what a file would run, before anything does. */
export function OpenStackDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { rpc } = useClient();
  const [path, setPath] = useState("");
  const [envName, setEnvName] = useState<string>();
  const file = path.trim();
  const inspection = useMutation({ mutationFn: () => rpc.stack_inspect.query({ file }) });
  const up = useStackUp();
  const found = inspection.data;

  const start = (services?: string[]): void =>
    up.mutate({ file, services, env_name: envName }, { onSuccess: onClose });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (found) start();
    else inspection.mutate();
  };
  const edit = (typed: string): void => {
    setPath(typed);
    setEnvName(undefined);
    inspection.reset();
    up.reset();
  };

  return (
    <Dialog title="Open a stack file" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          <Field
            label="Path on the box"
            hint="A process-compose, pm2 or Docker Compose file, a Procfile or tasks.json, or a folder with one. Absolute, or from the project."
            error={inspection.error?.message}
          >
            {(control) => (
              <Input
                {...control}
                value={path}
                placeholder="process-compose.yaml"
                onChange={(event) => edit(event.target.value)}
                className="font-mono text-xs"
              />
            )}
          </Field>
          {found && (
            <div className="overflow-hidden rounded-lg border">
              <p className="border-b bg-panel px-3 py-1.5 text-xs wrap-anywhere text-muted">
                {formatCount(found.services.length, "service")} in{" "}
                {[found.file, ...found.overrides].join(" + ")}
              </p>
              {found.needs_choice && (
                <p className="border-b px-3 py-1.5 text-xs">
                  The file has no default task. Choose which to start.
                </p>
              )}
              <Warnings warnings={found.warnings} file={found.file} />
              <ul aria-label="Services" className="max-h-64 overflow-y-auto py-1">
                {found.services.map(({ name, command, disabled, problem }) => (
                  <li key={name} className="flex items-center gap-2 pr-1 pl-3">
                    <span className="truncate font-medium">{name}</span>
                    {disabled && <span className="text-xs text-muted">disabled</span>}
                    <span
                      title={problem ?? command}
                      className={clsx(
                        "flex-1 truncate",
                        problem ? "text-xs text-warning" : "font-mono text-[11px] text-muted",
                      )}
                    >
                      {problem ?? command}
                    </span>
                    <IconButton
                      icon={Play}
                      label={`Start only ${name}`}
                      disabled={up.isPending || problem !== undefined}
                      onClick={() => start([name])}
                    />
                  </li>
                ))}
              </ul>
            </div>
          )}
          {found?.env_names?.[0] !== undefined && (
            <Field label="Variables">
              {(control) => (
                <Select
                  {...control}
                  value={envName ?? found.env_name ?? ""}
                  onChange={(event) => setEnvName(event.target.value)}
                >
                  <option value="">env</option>
                  {found.env_names?.map((name) => (
                    <option key={name} value={name}>
                      env_{name}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
          )}
          {up.error && <FormError>{up.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            type="submit"
            variant="primary"
            disabled={!file || inspection.isPending || up.isPending || found?.needs_choice}
          >
            {found ? "Start" : "Open"}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

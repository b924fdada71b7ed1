import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { toast } from "sonner";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { Button } from "../ui/button";
import { buttonClass } from "../ui/button-class";
import { Field, FormError, Input, TextArea } from "../ui/field";
import { Section } from "../ui/section";
import { ErrorState, LoadingState } from "../ui/states";
import { Switch } from "../ui/switch";

export function ScriptsSection(): ReactNode {
  const { tools, urls } = useClient();
  const { data: settings, error, refetch } = useQuery(tools.exec_get_settings.queryOptions({}));
  const toggle = useMutation(
    tools.exec_save_settings.mutationOptions({ onError: ({ message }) => void toast.error(message) }),
  );

  if (!settings && error)
    return <ErrorState title="The settings could not be loaded" error={error} onRetry={refetch} />;
  if (!settings) return <LoadingState label="Loading the settings…" />;
  return (
    <Section
      title="Scripts"
      description="Operators and agents can run JavaScript in a sandbox, and Kotlin inside an attached IDE, where there is no sandbox. A person approves each script first, and its code goes in the audit trail."
      actions={
        <>
          <Link href={urls.toolsPath({ tool: "exec_execute_script" })} className={buttonClass("secondary")}>
            Open the editor
          </Link>
          <Link
            href={urls.toolsPath({ tool: "exec_execute_kotlin_in_ide" })}
            className={buttonClass("secondary")}
          >
            Write Kotlin
          </Link>
        </>
      }
    >
      <div className="flex items-center gap-4 rounded-lg border p-3">
        <div className="grow">
          <p className="font-medium">Allow scripts</p>
          <p className="text-xs text-muted">Turning this off also takes back every “Always allow”.</p>
        </div>
        <Switch
          label="Allow scripts"
          checked={settings.enabled}
          onChange={(enabled) => toggle.mutate({ enabled })}
        />
      </div>
      <Limits
        key={JSON.stringify([settings.max_timeout_ms, settings.deny, settings.deny_kotlin])}
        settings={settings}
      />
    </Section>
  );
}

function Limits({ settings }: { settings: ToolOutputs["exec_get_settings"] }): ReactNode {
  const { tools } = useClient();
  const [seconds, setSeconds] = useState(String(settings.max_timeout_ms / 1000));
  const [denied, setDenied] = useState(settings.deny.join("\n"));
  const [deniedInKotlin, setDeniedInKotlin] = useState(settings.deny_kotlin.join("\n"));
  const save = useMutation(
    tools.exec_save_settings.mutationOptions({ onSuccess: () => void toast.success("Limits saved") }),
  );
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    save.mutate({
      max_timeout_ms: Math.round(Number(seconds) * 1000),
      deny: linesOf(denied),
      deny_kotlin: linesOf(deniedInKotlin),
    });
  };

  return (
    <form aria-label="Limits" onSubmit={submit} className="flex flex-col gap-3 rounded-lg border p-3">
      <Field label="Longest timeout, in seconds" hint="A script that asks for more gets this.">
        {(control) => (
          <Input
            {...control}
            type="number"
            required
            min={0.001}
            max={3600}
            step="any"
            value={seconds}
            onChange={({ target }) => setSeconds(target.value)}
            className="max-w-32"
          />
        )}
      </Field>
      <DenyList
        label="Deny-list"
        hint="One piece of text a line, in any letter case. A script that has one, or passes one to a tool, is refused."
        value={denied}
        onChange={setDenied}
      />
      <DenyList
        label="Also denied in Kotlin"
        hint="Here, spaces around punctuation make no difference."
        value={deniedInKotlin}
        onChange={setDeniedInKotlin}
      />
      {save.error && <FormError>{save.error.message}</FormError>}
      <Button type="submit" disabled={save.isPending} className="self-start">
        Save limits
      </Button>
    </form>
  );
}

interface DenyListProps {
  label: string;
  hint: string;
  value: string;
  onChange: (value: string) => void;
}

function DenyList({ label, hint, value, onChange }: DenyListProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <TextArea
          {...control}
          value={value}
          onChange={({ target }) => onChange(target.value)}
          className="font-mono"
        />
      )}
    </Field>
  );
}

function linesOf(text: string): string[] {
  return text.split("\n").filter((line) => line.trim() !== "");
}

import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent } from "react";
import { useAttachIde, useRunningIdes } from "../../ides/use-running-ides";
import { Select } from "../../ui/field";

interface JvmChoiceProps {
  control: ComponentProps<typeof Select>;
  /** An `ide_id`. */
  value: string;
  onChange: (value: string) => void;
}

/** Chooses among the running JVMs. Choosing one that is not attached attaches it. */
export function JvmChoice({ control, value, onChange }: JvmChoiceProps): ReactNode {
  const { data, error } = useRunningIdes();
  const attach = useAttachIde(({ ide_id = "" }) => onChange(ide_id));
  const jvms = data?.ides.filter(({ kind }) => kind !== "vscode") ?? [];
  const attached = jvms.flatMap(({ ide_id }) => ide_id ?? []);

  const only = attached.length === 1 ? attached[0] : undefined;
  const preselect = useEffectEvent((ideId: string) => value === "" && onChange(ideId));
  useEffect(() => void (only && preselect(only)), [only]);

  const choose = (chosen: string): void => {
    const unattached = jvms.find(({ pid }) => String(pid) === chosen);
    if (unattached) attach(unattached);
    else onChange(chosen);
  };
  const prompt = (): string => {
    if (!data) return error?.message ?? "Looking for IDEs…";
    return jvms.length > 0 ? "Choose an IDE" : "No IDE or other JVM is running";
  };
  return (
    <Select
      {...control}
      value={value}
      onChange={({ target }) => choose(target.value)}
      className={clsx(value === "" && "text-muted")}
    >
      <option value="">{prompt()}</option>
      {value !== "" && !attached.includes(value) && (
        <option value={value}>{data ? `${value} (not attached)` : value}</option>
      )}
      {jvms.map(({ ide_id, name, pid }) => (
        <option key={pid} value={ide_id ?? pid} className="text-ink">
          {ide_id ? name : `Attach to ${name}`} (pid {pid})
        </option>
      ))}
    </Select>
  );
}

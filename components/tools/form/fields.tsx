import { clsx } from "clsx";
import { Plus, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { deferred } from "../../ui/deferred";
import { Button } from "../../ui/button";
import { type ControlProps, Field, Input, Select, TextArea } from "../../ui/field";
import { isForInputMethod } from "../../ui/input-method";
import { childPath, type Draft, isContainer, newRow, type Problems, type Row } from "./draft";
import { JvmChoice } from "./jvm-choice";
import type { Shape } from "./shape";

const ScriptEditor = deferred(
  async () => (await import("./script-editor")).ScriptEditor,
  <div className="h-45.5 rounded-md border border-line-strong" />,
);

interface ValueProps {
  label: string;
  shape: Shape;
  path: string;
  draft: Draft;
  problems: Problems;
  onChange: (draft: Draft) => void;
}

/** The fields of an object, or the rows of a list or a map. */
export function Contents(props: ValueProps): ReactNode {
  const { shape, path, draft, problems, onChange } = props;
  if (shape.kind === "list" || shape.kind === "map") return <Rows {...props} item={shape.item} />;
  if (shape.kind !== "object") return null;
  return (
    <div className="flex flex-col gap-3.5">
      {shape.properties.map(({ name, required, shape: own }) => (
        <Property
          key={name}
          label={name}
          required={required}
          shape={own}
          path={childPath(path, name)}
          draft={draft.properties?.get(name) ?? {}}
          problems={problems}
          onChange={(next) => onChange({ properties: new Map(draft.properties).set(name, next) })}
        />
      ))}
    </div>
  );
}

function Property({ required, ...props }: ValueProps & { required: boolean }): ReactNode {
  const { label, shape, path, problems } = props;
  const aside = (
    <>
      <span className="text-muted">{shape.summary}</span>
      {shape.kind === "json" && <span className="text-muted">as JSON</span>}
      {required && <span className="text-warning">required</span>}
    </>
  );
  if (!isContainer(shape)) {
    return (
      <Field label={label} aside={aside} hint={shape.description} error={problems.get(path)}>
        {(control) => <Control {...props} control={{ ...control, "aria-required": required }} />}
      </Field>
    );
  }
  return (
    <div role="group" aria-label={label} className="flex flex-col gap-1">
      <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
        <span className="font-medium wrap-anywhere">{label}</span>
        {aside}
        <span className="wrap-anywhere text-muted">{defaultNote(shape)}</span>
      </div>
      {shape.description && <p className="text-xs wrap-anywhere text-muted">{shape.description}</p>}
      <div className={clsx(shape.kind === "object" && "mt-1 border-l-2 pl-3")}>
        <Contents {...props} />
      </div>
    </div>
  );
}

function Rows({
  label,
  shape,
  item,
  path,
  draft,
  problems,
  onChange,
}: ValueProps & { item: Shape }): ReactNode {
  const rows = draft.rows ?? [];
  const update = (row: Row, change: Partial<Row>): void =>
    onChange({ rows: rows.map((other) => (other === row ? { ...row, ...change } : other)) });
  const add = (button: HTMLElement): void => {
    flushSync(() => onChange({ rows: [...rows, newRow()] }));
    button.previousElementSibling?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  };

  return (
    <div className="flex flex-col items-start gap-1.5">
      {rows.map((row, index) => {
        const value: ValueProps = {
          label: `${label} ${index + 1}`,
          shape: item,
          path: childPath(path, row.id),
          draft: row.draft,
          problems,
          onChange: (next) => update(row, { draft: next }),
        };
        const problem = problems.get(value.path);
        return (
          <div key={row.id} className="flex w-full items-start gap-1.5">
            {shape.kind === "map" && (
              <Input
                aria-label={`Name of ${value.label}`}
                placeholder="Name"
                value={row.name}
                onChange={({ target }) => update(row, { name: target.value })}
                className="max-w-2/5 font-mono"
              />
            )}
            {isContainer(item) ? (
              <div role="group" aria-label={value.label} className="w-full min-w-0 rounded-md border p-2.5">
                <Contents {...value} />
              </div>
            ) : (
              <div className="w-full min-w-0">
                <Control
                  {...value}
                  control={{ "aria-label": value.label, "aria-invalid": Boolean(problem) }}
                  blankText="Value"
                />
                <Problem text={problem} />
              </div>
            )}
            <Button
              variant="icon"
              icon={X}
              aria-label={`Remove ${value.label}`}
              onClick={() => onChange({ rows: rows.filter((other) => other !== row) })}
            />
          </div>
        );
      })}
      <Button icon={Plus} aria-label={`Add to ${label}`} onClick={({ currentTarget }) => add(currentTarget)}>
        Add
      </Button>
      <Problem text={problems.get(path)} />
    </div>
  );
}

function Problem({ text }: { text?: string }): ReactNode {
  return (
    text && (
      <p role="alert" className="mt-1 text-xs wrap-anywhere text-danger">
        {text}
      </p>
    )
  );
}

interface ControlOfValue extends ValueProps {
  /** A row has no label in view, and no default that would apply to it. */
  blankText?: string;
  control: Partial<ControlProps> & { "aria-label"?: string; "aria-required"?: boolean };
}

function Control({ label, shape, draft, onChange, control, blankText }: ControlOfValue): ReactNode {
  const { text = "" } = draft;
  const placeholder = blankText ?? defaultNote(shape);
  const bound = {
    ...control,
    value: text,
    onChange: ({ target }: { target: { value: string } }) => onChange({ text: target.value }),
  };

  if (shape.kind === "choice") {
    return (
      <Select {...bound} className={clsx("font-mono", text === "" && "text-muted")}>
        <option value="">{placeholder ?? "Not set"}</option>
        {shape.options.map((option, index) => (
          <option key={index} value={JSON.stringify(option)} className="text-ink">
            {showValue(option)}
          </option>
        ))}
      </Select>
    );
  }
  if (shape.kind === "json") return <TextArea {...bound} placeholder={placeholder} className="font-mono" />;
  if (shape.kind !== "text") return <Input {...bound} placeholder={placeholder} className="font-mono" />;
  const setText = (next: string): void => onChange({ text: next });
  if (shape.isJvmId) return <JvmChoice control={control} value={text} onChange={setText} />;
  if (shape.language)
    return <ScriptEditor label={label} language={shape.language} value={text} onChange={setText} />;
  // Not an input, which would drop the line breaks of pasted code.
  return (
    <TextArea
      {...bound}
      rows={1}
      placeholder={placeholder}
      onKeyDown={submitSingleLine}
      className="min-h-7! py-0.75! font-mono pointer-coarse:py-1.75!"
    />
  );
}

function submitSingleLine(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || isForInputMethod(event)) return;
  if (event.currentTarget.value.includes("\n")) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function defaultNote({ fallback }: Shape): string | undefined {
  return fallback === undefined ? undefined : `Default: ${showValue(fallback)}`;
}

function showValue(value: unknown): string {
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

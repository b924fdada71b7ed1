import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { EngineTest } from "@/server/plugins/agents/schemas";
import { Button } from "../../ui/button";
import { DialogFooter } from "../../ui/dialog";
import { FormError } from "../../ui/field";
import { TextBlock } from "../timeline/text-block";
import { fieldsOf } from "./drafts";

interface EngineFormProps {
  /** With `test`, it only tests them. */
  save: (fields: ReturnType<typeof fieldsOf>, test: boolean) => Promise<{ test?: EngineTest }>;
  onDone: () => void;
  children: ReactNode;
}

/** The frame of an agent's or a model's form. A test saves nothing. */
export function EngineForm({ save, onDone, children }: EngineFormProps): ReactNode {
  const submit = useMutation({
    mutationFn: ({ form, tests }: { form: HTMLFormElement; tests: boolean }) => save(fieldsOf(form), tests),
    onSuccess: (_saved, { tests }) => tests || onDone(),
  });
  const test = submit.data?.test;
  const fields = useRef<HTMLDivElement>(null);
  // The form takes the place of the button that opened it.
  useEffect(() => fields.current?.querySelector<HTMLElement>("input, select")?.focus(), []);

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate({ form: event.currentTarget, tests: false });
      }}
    >
      <div ref={fields} className="flex flex-col gap-3 p-4">
        {children}
        <label className="flex items-center gap-2 text-xs">
          <input type="checkbox" name="make_default" />
          Start new chats with it
        </label>
        {submit.error && <FormError>{submit.error.message}</FormError>}
        {test?.success === false && <FormError>{test.message}</FormError>}
        {test?.stderr && <TextBlock label="Details" fromEnd text={test.stderr} />}
        {test?.success && (
          <output className="flex items-center gap-2 text-success">
            <CircleCheck className="size-3.5" />
            {test.message}
          </output>
        )}
      </div>
      <DialogFooter>
        <Button
          className="mr-auto"
          disabled={submit.isPending}
          onClick={({ currentTarget: { form } }) =>
            form?.reportValidity() && submit.mutate({ form, tests: true })
          }
        >
          {submit.isPending && submit.variables.tests ? "Testing…" : "Test connection"}
        </Button>
        <Button onClick={onDone}>Back</Button>
        <Button type="submit" variant="primary" disabled={submit.isPending}>
          Save
        </Button>
      </DialogFooter>
    </form>
  );
}

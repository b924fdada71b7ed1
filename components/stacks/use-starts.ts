import { useMutation, useQueries, useQuery } from "@tanstack/react-query";
import { Boxes, type LucideIcon, Package, SquareCheck } from "lucide-react";
import { toast } from "sonner";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useLaunch } from "../processes/use-launch";
import { revealBidi } from "../ui/reveal";
import { useOpenStack } from "./selection";

/** No event tells of a new file, so the project is read again whenever it is looked at. */
const FRESH = { staleTime: 0 };

export interface Start {
  id: string;
  label: string;
  detail: string;
  icon: LucideIcon;
  run: () => void;
}

interface Starts {
  starts: Start[];
  problems: string[];
  /** The project's, once it has been read. */
  directory?: string;
  /** The one that a newcomer most likely wants. */
  suggestion?: { title: string; description: string; run: () => void };
  isLoading: boolean;
}

const FORMAT_DETAILS: Record<string, string> = {
  "vscode-tasks": "default tasks",
  pm2: "pm2 apps",
  "docker-compose": "docker compose up",
};
const SERVING_SCRIPTS = ["dev", "start"];

export function shortPath(file: string): string {
  return /(\.vscode\/)?[^/]*$/.exec(file)?.[0] ?? file;
}

export function showError(error: { message: string }): void {
  toast.error(error.message);
}

/** Brings a stack up and opens it. */
export function useStackUp(onError?: typeof showError) {
  const { cache, tools } = useClient();
  const open = useOpenStack();
  return useMutation(
    tools.stack_up.mutationOptions({
      async onSuccess({ stack_id }) {
        // The answer may come before the event that lists the stack.
        await cache.invalidateQueries(tools.stack_list.pathFilter());
        open(stack_id);
      },
      onError,
    }),
  );
}

/** The stack that comes with Porthole. `start` is missing where it cannot run, or the caller may not run it. */
export function useExample(): { file?: string; start?: () => void; isLoading: boolean } {
  const up = useStackUp(showError);
  const { data, isLoading } = useQuery(useClient().tools.host_get_info.queryOptions({}));
  const file = data?.example_stack;
  return useMay()("stack_up") && file ? { file, start: () => up.mutate({ file }), isLoading } : { isLoading };
}

/** What the project offers to start: its stack files, its tasks and its scripts. */
export function useStarts(): Starts {
  const { tools } = useClient();
  const enabled = useMay()("stack_discover");
  const up = useStackUp(showError);
  const { launch } = useLaunch();
  const { data: found, error } = useQuery({ ...tools.stack_discover.queryOptions({}), ...FRESH, enabled });
  const example = useExample();
  const taskFiles = found?.stacks.filter(({ format }) => format === "vscode-tasks") ?? [];
  const inspections = useQueries({
    queries: taskFiles.map(({ file }) => ({
      ...tools.stack_inspect.queryOptions({ file }),
      ...FRESH,
      enabled,
    })),
  });
  if (!enabled) return { starts: [], problems: [], isLoading: false };

  // A tasks file is offered as a whole only once it is known to have a default task.
  const hasDefault = ({ file, format }: { file: string; format: string }): boolean =>
    format !== "vscode-tasks" || inspections.some(({ data }) => data?.file === file && !data.needs_choice);
  const files = (found?.stacks ?? []).filter(hasDefault).map(({ file, format }) => ({
    id: `file:${file}`,
    label: shortPath(file),
    detail: FORMAT_DETAILS[format] ?? "stack",
    icon: Boxes,
    run: () => up.mutate({ file }),
  }));
  const tasks = inspections.flatMap(({ data }) =>
    data
      ? data.services
          .filter(({ disabled }) => !disabled)
          .map(({ name }) => ({
            id: `task:${name}`,
            label: name,
            detail: "task",
            icon: SquareCheck,
            run: () => up.mutate({ file: data.file, services: [name] }),
          }))
      : [],
  );
  const scripts = (found?.scripts ?? []).map(({ name, command, script }) => ({
    id: `script:${name}`,
    label: revealBidi(command),
    detail: revealBidi(script),
    icon: Package,
    run: (): void => {
      // Only a stack has ports of its own.
      if (script.includes("PORTHOLE_PORT_"))
        return up.mutate({ file: `${found?.directory}/package.json`, services: [name] });
      // Named, so that a second click opens the run and does not double it.
      void launch({ command, name, working_directory: found?.directory, show_in_terminal: true }).catch(
        showError,
      );
    },
  }));

  const suggest = (): Starts["suggestion"] => {
    const stack = files.find(({ detail }) => detail === "stack" || detail === FORMAT_DETAILS.pm2);
    if (stack) {
      const description = `The project has ${/^[aeiou]/i.test(stack.label) ? "an" : "a"} ${stack.label}. Its services start in order, with one log for them all.`;
      return { title: "Start this project's stack", description, run: stack.run };
    }
    // In Porthole's own checkout, those scripts would only start a second Porthole.
    const isCheckout = example.file?.startsWith(`${found?.directory}/examples/`);
    const [script] = SERVING_SCRIPTS.flatMap((name) => scripts.filter(({ id }) => id === `script:${name}`));
    if (script && !isCheckout) {
      const description = `It runs ${script.detail}, and keeps running when you close this tab.`;
      return { title: `Start ${script.label}`, description, run: script.run };
    }
    const compose = files.find(({ detail }) => detail === FORMAT_DETAILS["docker-compose"]);
    if (compose) {
      const description = `The project has a ${compose.label}. This runs docker compose up, and keeps it running when you close this tab.`;
      return { title: "Start this project's containers", description, run: compose.run };
    }
    const description = "A small shop with a web page, an API and a worker. Watch it start, then break it.";
    return example.start && { title: "Try the example stack", description, run: example.start };
  };

  const errors = [error, ...inspections.map((inspection) => inspection.error)];
  return {
    starts: [...files, ...tasks, ...scripts],
    directory: found?.directory,
    suggestion: found && suggest(),
    isLoading: example.isLoading || !(found ?? error),
    problems: [...(found?.warnings ?? []), ...errors.flatMap((one) => one?.message ?? [])],
  };
}

import { z } from "zod";
import { isOfProject } from "../../../../shared/project-label";
import type { Can } from "../../../kernel/caller";
import { defineTool } from "../../../kernel/tool";
import {
  folderField,
  folderFilter,
  maxWaitSeconds,
  type Processes,
  processInfo,
  projectFields,
  starterOf,
} from "../../processes/plugin";
import { interruptionByStart, interruptionOf } from "../interruption";
import { controlAction, namedStack, serviceName, stackId, stackInfo, stackResource } from "../schemas";
import type { Stacks } from "../stacks";
import { settled, withDependencies } from "../waiting";
import { sourceFields } from "./files";

const reads = { toolset: "stack", effect: "read", role: "viewer" } as const;
const writes = { toolset: "stack", effect: "write", role: "operator" } as const;
const oneStack = z.strictObject({ stack_id: stackId });
const someServices = z.array(serviceName).optional().describe("Only these, and what they depend on.");
const waiting = {
  wait: z.boolean().default(false).describe("Wait until each service is up or has ended."),
  max_wait_seconds: maxWaitSeconds,
};

export const controlTools = (stacks: Stacks, processes: Processes, can: Can) => ({
  stack_up: defineTool({
    ...writes,
    name: "stack_up",
    description:
      "Start a stack's services in dependency order, and supervise them. Safe to repeat: what is running is left " +
      "alone. Read a service's output with read_process_output and its process_id.",
    openWorld: true,
    secretFields: ["environment"],
    input: z.strictObject({
      ...sourceFields,
      services: someServices,
      namespaces: z.array(serviceName).optional(),
      ...waiting,
    }),
    output: stackInfo,
    async interrupts(input, context) {
      const source = await stacks.sourceOf(input, context, "up");
      const stack = stacks.ofFile(source.file);
      if (!stack) return undefined;
      const loaded = stacks.inspect(source);
      return interruptionByStart(stack, loaded, stack.stepsOfUp(loaded, input), source);
    },
    async run(input, context) {
      const { caller, signal } = context;
      const stack = await stacks.up(await stacks.sourceOf(input, context, "up"), input, starterOf(caller));
      if (input.wait)
        await settled(stack, input.max_wait_seconds, signal, withDependencies(stack, input.services));
      return stack.infoFor(caller);
    },
  }),

  stack_status: defineTool({
    ...reads,
    name: "stack_status",
    description: "Get each service's state, and why it waits or failed.",
    input: oneStack.extend({ services: someServices, ...waiting }),
    output: stackInfo,
    resources: namedStack,
    async run({ stack_id, services, wait, max_wait_seconds }, { caller, signal }) {
      const stack = stacks.get(stack_id);
      const only = withDependencies(stack, services);
      if (wait) await settled(stack, max_wait_seconds, signal, only);
      const info = await stack.infoFor(caller);
      return { ...info, services: info.services.filter(({ name }) => only?.has(name) ?? true) };
    },
  }),

  stack_down: defineTool({
    ...writes,
    name: "stack_down",
    description: "Stop all of a stack's services, dependents first. Returns once they are gone.",
    input: oneStack,
    output: stackInfo,
    resources: namedStack,
    interrupts: ({ stack_id }) => interruptionOf(stacks.get(stack_id), "stop"),
    async run({ stack_id }, { caller }) {
      const stack = stacks.get(stack_id);
      await stack.order(() => stack.down({ by: caller.name }));
      return stack.infoFor(caller);
    },
  }),

  stack_list: defineTool({
    ...reads,
    name: "stack_list",
    description: "List the stacks that have been brought up on this box, running or not.",
    input: z.strictObject({ ...projectFields, folder: folderField }),
    output: z.object({ stacks: z.array(stackInfo) }),
    async run({ folder, ...filter }, { caller, project }) {
      const isWantedFolder = folderFilter(project, folder);
      const visible = stacks
        .all()
        .filter((stack) => can(caller, reads, stackResource(stack.id)) && isOfProject(stack.project, filter))
        .filter((stack) => isWantedFolder?.(stack.folder) ?? true);
      return {
        stacks: await Promise.all(visible.map((stack) => stack.infoFor(caller))),
      };
    },
  }),

  stack_control: defineTool({
    ...writes,
    name: "stack_control",
    description:
      "Start, stop or restart one service, or the whole stack. A start or restart uses the file as it is now.",
    openWorld: true,
    input: z.strictObject({
      stack_id: stackId,
      service: serviceName
        .optional()
        .describe("By default the whole stack, whose restart leaves out what was stopped."),
      action: controlAction,
      ...waiting,
    }),
    output: stackInfo,
    resources: namedStack,
    async interrupts({ stack_id, service, action }, context) {
      const stack = stacks.get(stack_id);
      if (action !== "start") return interruptionOf(stack, action, service);
      stack.requireFolder();
      const source = service === undefined ? await stacks.sourceOfStack(stack, context) : stack.record.source;
      const loaded = stacks.inspect(source);
      const steps =
        service === undefined ? stack.stepsOfUp(loaded, {}) : stack.stepsOfControl(loaded, service, action);
      return interruptionByStart(stack, loaded, steps, source);
    },
    async run({ stack_id, service, action, wait, max_wait_seconds }, context) {
      const { caller, signal } = context;
      const stack = stacks.get(stack_id);
      if (service === undefined) await stacks.control(stack, action, context);
      else await stack.order(() => stack.control(service, action, starterOf(caller)));
      if (wait) await settled(stack, max_wait_seconds, signal);
      return stack.infoFor(caller);
    },
  }),

  stack_apply: defineTool({
    ...writes,
    name: "stack_apply",
    description:
      "Put a pending edit of a stack's file in force, as its `changes` say. What was stopped or has completed does not run.",
    openWorld: true,
    input: oneStack,
    output: stackInfo,
    resources: namedStack,
    interrupts: ({ stack_id }) => interruptionOf(stacks.get(stack_id), "apply an edit to"),
    async run({ stack_id }, { caller }) {
      const stack = stacks.get(stack_id);
      await stack.order(() => stack.apply(starterOf(caller)));
      return stack.infoFor(caller);
    },
  }),

  stack_list_runs: defineTool({
    ...reads,
    name: "stack_list_runs",
    description: "List the runs of a stack or of one of its services, newest first.",
    toolset: "history",
    input: z.strictObject({
      stack_id: stackId,
      service: serviceName.optional(),
      max_results: z.int().min(1).max(1000).default(50),
      cursor: z
        .string()
        .regex(/^\d{1,15}$/)
        .optional(),
    }),
    output: z.object({ processes: z.array(processInfo), next_cursor: z.string().optional() }),
    resources: namedStack,
    forModels: {
      whyEmpty: ({ service }) => [service && "A service's name must be exact. stack_status has the names."],
    },
    run: ({ stack_id, service, ...page }, { caller }) =>
      processes.list({
        ...page,
        caller,
        include_terminated: true,
        managedBy: { id: stacks.get(stack_id).id, part: service },
      }),
  }),

  stack_remove: defineTool({
    ...writes,
    name: "stack_remove",
    description: "Stop a stack, take it off the list and free its ports. Its file and its past runs stay.",
    input: oneStack,
    output: z.object({}),
    resources: namedStack,
    interrupts: ({ stack_id }) => interruptionOf(stacks.get(stack_id), "remove"),
    async run({ stack_id }, { caller }) {
      await stacks.remove(stacks.get(stack_id), caller.name);
      return {};
    },
  }),
});

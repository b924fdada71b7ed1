import { z } from "zod";
import { commandFor } from "../../../access/masking";
import { messageOf } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import { environmentVariables } from "../../processes/plugin";
import { hasNoDefault } from "../graph";
import { type PackageScript, packageScripts } from "../package-scripts";
import { dependencies, needsChoice } from "../schemas";
import { pathOf, type Stacks } from "../stacks";

const path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, "must not contain a NUL character");

export const sourceFields = {
  file: path.describe(
    "A process-compose, pm2 or Docker Compose file, Procfile or tasks.json, or its directory.",
  ),
  overrides: z.array(path).max(20).optional().describe("Files merged over it, in order."),
  environment: environmentVariables.optional().describe("Variables over the account's own."),
  env_name: z.string().max(100).optional().describe("NAME of a pm2 file's env_NAME. Kept until changed."),
};

/** The tools that read stack files and run nothing. They take paths, so they need an operator. */
export const fileTools = (stacks: Stacks) => ({
  stack_inspect: defineTool({
    name: "stack_inspect",
    description: "Read and check a stack file: its services, their dependencies, and warnings. Runs nothing.",
    toolset: "stack",
    effect: "read",
    role: "operator",
    secretFields: ["environment"],
    input: z.strictObject(sourceFields),
    output: z.object({
      file: z.string(),
      format: z.string(),
      services: z.array(
        z.object({
          name: z.string(),
          command: z.string(),
          depends_on: dependencies,
          working_directory: z.string(),
          namespaces: z.array(z.string()),
          disabled: z.boolean(),
          problem: z.string().optional().describe("Why it cannot run here."),
        }),
      ),
      overrides: z.array(z.string()),
      needs_choice: needsChoice,
      env_name: z.string().optional(),
      env_names: z.array(z.string()).optional(),
      warnings: z.array(z.string()),
    }),
    async run(input, context) {
      const source = await stacks.sourceOf(input, context, "inspect");
      const loaded = stacks.inspect(source);
      const { format, overrides, services, warnings } = loaded;
      const described = services.map(
        ({ name, script, dependsOn, directory, namespaces, disabled, problem }) => ({
          name,
          command: commandFor(context.caller, script),
          depends_on: dependsOn.map((dependency) => ({
            name: dependency.name,
            condition: dependency.condition,
          })),
          working_directory: directory,
          namespaces,
          disabled,
          problem,
        }),
      );
      return {
        file: source.file,
        format,
        services: described,
        overrides,
        needs_choice: hasNoDefault(loaded) || undefined,
        env_name: source.envName,
        env_names: loaded.envNames,
        warnings,
      };
    },
  }),

  stack_discover: defineTool({
    name: "stack_discover",
    description: "Find what a project can run: its stack files, and its package.json scripts.",
    toolset: "stack",
    effect: "read",
    role: "operator",
    input: z.strictObject({ directory: path.default(".") }),
    output: z.object({
      directory: z.string(),
      stacks: z.array(
        z.object({
          file: z.string(),
          overrides: z.array(z.string()),
          format: z.string(),
          stack_id: z.string().optional().describe("If it has been brought up before."),
        }),
      ),
      scripts: z.array(
        z.object({
          name: z.string(),
          command: z.string().describe("For launch_process."),
          script: z.string(),
        }),
      ),
      warnings: z.array(z.string()),
    }),
    run(input, { project, caller }) {
      const directory = pathOf(project, input.directory);
      const found = stacks
        .discover(directory)
        .map((stack) => ({ ...stack, stack_id: stacks.ofFile(stack.file)?.id }));
      const result = { directory, stacks: found, scripts: [] as PackageScript[], warnings: [] as string[] };
      try {
        const scripts = packageScripts(directory).map((one) => ({
          ...one,
          script: commandFor(caller, one.script),
        }));
        return { ...result, scripts };
      } catch (error) {
        return { ...result, warnings: [`The scripts of package.json cannot be read: ${messageOf(error)}`] };
      }
    },
  }),
});

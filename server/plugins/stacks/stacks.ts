import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { PortholeError, toPortholeError } from "../../kernel/errors";
import { whyUnreadable } from "../../kernel/file-failure";
import { newId } from "../../kernel/ids";
import type { CallContext } from "../../kernel/tool";
import { resolveTyped } from "../../store/typed-path";
import { AMBIENT_ENVIRONMENT, loginEnvironmentIn, type Starter, starterOf } from "../processes/plugin";
import { folderOf, type StackSource } from "./definition";
import { isWanted } from "./edit";
import { select, type Selection } from "./graph";
import { type LoadedStack, loadStack, overridesBeside } from "./loading";
import { type ControlAction, stackResource } from "./schemas";
import { assignSlots } from "./slots";
import { Stack, type StackEnvironment } from "./stack";

export interface SourceRequest {
  file: string;
  overrides?: string[];
  environment?: Record<string, string>;
  env_name?: string;
}

export interface FoundStack extends Pick<StackSource, "file" | "overrides"> {
  format: string;
}

/** Every stack that has been brought up. A file has one stack, whoever asks and however often. */
export class Stacks {
  readonly #byId = new Map<string, Stack>();

  constructor(private readonly environment: StackEnvironment) {}

  async resume({ wereStopped }: { wereStopped: boolean }): Promise<void> {
    for (const stored of await this.environment.store.load()) {
      if (wereStopped) for (const service of stored.services) service.wantedBy = undefined;
      const format = this.environment.formats().find(({ id }) => id === stored.record.format);
      for (const service of stored.services)
        service.definition = format?.upgrade?.(service.definition) ?? service.definition;
      // A stack that has no slots stored got its ports by the order of its file.
      stored.record.source.slots ??= assignSlots(stored.record.order, {});
      this.#byId.set(stored.id, new Stack(stored, this.environment));
    }
    for (const stack of this.#byId.values()) stack.resume();
  }

  async close(): Promise<void> {
    for (const stack of this.#byId.values()) stack.close();
    await this.environment.store.flushed();
  }

  all(): Stack[] {
    return [...this.#byId.values()];
  }

  get(id: string): Stack {
    const stack = this.#byId.get(id);
    if (stack) return stack;
    throw new PortholeError("not_found", `There is no stack with the id ${JSON.stringify(id)}.`, {
      hint: "See stack_list.",
      forPeople: "There is no such stack. It may have been removed.",
    });
  }

  ofFile(file: string): Stack | undefined {
    return this.all().find(({ record }) => record.source.file === file);
  }

  discover(directory: string): FoundStack[] {
    try {
      const real = realpathSync(directory);
      const names = readdirSync(real).toSorted();
      return this.environment
        .formats()
        .flatMap((format) => format.discover(real, names).map((found) => ({ ...found, format: format.id })));
    } catch (error) {
      throw new PortholeError(
        "invalid_input",
        `${directory} cannot be searched for stacks: ${whyUnreadable(error)}.`,
      );
    }
  }

  /** Paths are relative to the project. A directory stands for the first stack file in it. */
  async sourceOf(
    { file: typed, overrides: typedOverrides, environment, env_name }: SourceRequest,
    { project, caller, metadata, signal }: CallContext,
    use: "inspect" | "up",
  ): Promise<StackSource> {
    const path = pathOf(project, typed);
    if (!existsSync(path) && !this.environment.formats().some((format) => format.reads(path)))
      throw new PortholeError("not_found", `The folder or file ${path} does not exist.`);
    const [found] = isDirectory(path) ? this.discover(path) : [{ file: path, overrides: [] }];
    if (!found)
      throw new PortholeError(
        "not_found",
        `${path} has no process-compose.yaml, Procfile, .vscode/tasks.json, ecosystem.config.js or compose.yaml.`,
      );
    const { file } = found;
    const { variables: profile } = await loginEnvironmentIn(folderOf(file));
    signal.throwIfAborted();
    const stored = this.ofFile(file)?.record.source;
    const given = typedOverrides?.map((override) => pathOf(project, override));
    const { overrides, findsOverrides } = this.#overridesOf(file, given);
    const environmentOwner = caller.kind === "agent" ? caller.credential_id : caller.user_id;
    const envName = (env_name ?? stored?.envName) || undefined;
    const files = { file, overrides, findsOverrides, envName, slots: stored?.slots };
    const source = { ...files, profile, environmentOwner, environment: environment ?? {} };

    const isAskedFor = environment !== undefined && !(AMBIENT_ENVIRONMENT in metadata);
    if (isAskedFor || !stored || Object.keys(stored.environment).length === 0) return source;
    if (stored.environmentOwner === environmentOwner)
      return { ...source, environment: environment ?? stored.environment };
    // Someone else's variables serve only to start the very files that they gave them for.
    if (use === "inspect") return source;
    if ((findsOverrides && stored.findsOverrides) || isDeepStrictEqual(overrides, stored.overrides))
      return { ...stored, ...files, profile };
    throw new PortholeError(
      "conflict",
      "This stack has someone else's variables, which are not used with other overrides. Give an environment, even an empty one, to replace them.",
    );
  }

  async sourceOfStack(stack: Stack, context: CallContext): Promise<StackSource> {
    stack.requireFolder();
    const { file, overrides, findsOverrides } = stack.record.source;
    return this.sourceOf({ file, overrides: findsOverrides ? undefined : overrides }, context, "up");
  }

  /** With none given, a stack that is up keeps its own, and any other takes those that lie beside its file. */
  #overridesOf(file: string, given: string[] | undefined): Pick<StackSource, "overrides" | "findsOverrides"> {
    const stack = this.ofFile(file);
    const { overrides: own = [], findsOverrides } = stack?.record.source ?? {};
    const keepsOwn = stack && isWanted(stack.services) && !findsOverrides && own.length > 0;
    const beside = overridesBeside(this.environment.formats(), file);
    const overrides = given ?? (keepsOwn ? own : beside);
    return { overrides, findsOverrides: isDeepStrictEqual(overrides, beside) };
  }

  inspect(source: StackSource): LoadedStack {
    return loadStack(
      this.environment.formats(),
      source,
      undefined,
      this.environment.ports.preview(source.file),
    );
  }

  async up(source: StackSource, selection: Selection, starter: Starter): Promise<Stack> {
    // Checked first, so that a refusal leaves no trace.
    const loaded = this.inspect(source);
    select(loaded, selection);

    const record = {
      version: 1 as const,
      source,
      format: loaded.format,
      name: basename(folderOf(source.file)),
      order: [],
      scope: "named" as const,
      commandOutputs: {},
    };
    const stack =
      this.ofFile(source.file) ?? new Stack({ id: newId(), record, services: [] }, this.environment);
    this.#byId.set(stack.id, stack);
    try {
      await stack.order(() => stack.up(source, selection, starter));
    } finally {
      if (stack.services.size === 0) this.#forget(stack);
    }
    return stack;
  }

  /** Acts on every service. It goes on if the caller leaves, who would otherwise leave the stack half way. */
  async control(stack: Stack, action: ControlAction, context: CallContext): Promise<void> {
    const starter = starterOf(context.caller);
    if (action === "stop") return stack.order(() => stack.down({ by: starter.name }));

    const isOverruled = stack.watchForStop();
    const source = await this.sourceOfStack(stack, { ...context, signal: new AbortController().signal });
    // Checked first, so that a refusal leaves no trace. The stack may have been removed meanwhile.
    this.inspect(source);
    await this.get(stack.id).order(async () => {
      if (isOverruled()) return;
      await (action === "start" ? stack.up(source, {}, starter) : stack.restart(source, starter));
    });
  }

  async remove(stack: Stack, by: string): Promise<void> {
    await stack.order(() => stack.down({ by }));
    if ([...stack.services.values()].some(({ isActive }) => isActive)) {
      throw new PortholeError("conflict", "Someone started the stack again while it was stopping.");
    }
    // Off the list meanwhile, so that nobody starts it.
    this.#byId.delete(stack.id);
    await this.environment.store.removeStack(stack.id).catch((error: unknown) => {
      this.#byId.set(stack.id, stack);
      throw new PortholeError(
        "unavailable",
        `It was stopped, but not removed. ${toPortholeError(error).message}`,
      );
    });
    this.#forget(stack);
  }

  #forget(stack: Stack): void {
    stack.close();
    this.#byId.delete(stack.id);
    this.environment.publish({
      type: "stack.removed",
      resource: stackResource(stack.id),
      audience: { role: "viewer" },
      data: null,
    });
  }
}

/** Its folder's symlinks are resolved, so that one file has one name. The file's own is not: its folder counts. */
export function pathOf(project: string, typed: string): string {
  const path = resolveTyped(project, typed);
  return isDirectory(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : path;
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

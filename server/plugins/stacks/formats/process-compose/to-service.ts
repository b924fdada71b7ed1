import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { join as joinWords } from "shlex";
import { messageOf, PortholeError } from "../../../../kernel/errors";
import type { EnvironmentLayer, HttpCheck, Place, Probe, Reading, ServiceDefinition } from "../../definition";
import { resolveTyped } from "../../../../store/typed-path";
import { oddCharacterIn } from "../odd-characters";
import { shownDirectory } from "../shown-directory";
import { keysOf } from "./keys";
import type { MergedFiles } from "./merge";
import type { Process } from "./read-file";
import type { ProbeEntry } from "./schema";
import { renderTemplate } from "./template";
import { triggersOf } from "./triggers";

export interface Replica {
  /** The process's name in the file. */
  group: string;
  name: string;
  number: number;
  process: Process;
}

export interface Project extends MergedFiles {
  reading: Reading;
  /** The part of .env that the launching environment does not override. */
  dotenv: Record<string, string>;
  /** The names in PC_DISABLED_PROCESSES. */
  disabledNames: Set<string>;
}

type Render = (key: string, template: string | undefined) => string;

/** One replica of a process, without its dependencies. */
export function toService(replica: Replica, project: Project): ServiceDefinition {
  const { name, group, number, process } = replica;
  const { reading } = project;
  const { availability = {}, shutdown = {} } = process;
  const placeOf = (key: string): Place => process.places[key] ?? process.places[""] ?? reading;
  const mistakes = [...process.mistakes];
  /** Disables this process alone. Viewers read `problem`, so only `detail` may quote a value. */
  const refuse = (key: string, problem: string, detail?: string): undefined =>
    void mistakes.push({ place: placeOf(key), problem, detail });
  const vars = { ...project.vars, ...process.vars, PC_REPLICA_NUM: String(number) };
  const render: Render = (key, template = "") => {
    try {
      const onMissing = (action: string): void =>
        reading.warn(
          placeOf(key),
          `${action} is not in vars, so it becomes "<no value>". To keep it, write {{ "${action}" }}.`,
        );
      reading.spend(template.length);
      return renderTemplate(template, vars, onMissing, (text) => reading.spend(text.length));
    } catch (error) {
      if (error instanceof PortholeError) throw error;
      refuse(key, `Its ${key} has a template that cannot be used.`, `In it, ${messageOf(error)}`);
      return template;
    }
  };

  if (!process.command && !process.entrypoint?.length && mistakes.length === 0)
    reading.warn(placeOf(""), `${group} has no command.`);
  const written = process.written ?? joinWords(process.writtenEntrypoint ?? []);
  const odd = oddCharacterIn(written);
  if (odd) reading.warn(placeOf("command"), `the command of ${group} has ${odd}`);
  if (process.readiness_probe && process.ready_log_line)
    refuse("ready_log_line", "It has both ready_log_line and readiness_probe. Keep one.");
  if (process.is_elevated)
    refuse(
      "is_elevated",
      "It has is_elevated, and Porthole runs nothing as root. Write sudo in its command instead.",
    );
  if (process.mcp !== undefined)
    reading.warn(
      placeOf("mcp"),
      `${group} is a tool of process-compose's MCP server, so it starts only by name.`,
    );
  for (const [target, { condition }] of Object.entries(process.depends_on ?? {})) {
    const awaited = Object.hasOwn(project.processes, target) ? project.processes[target] : undefined;
    if (condition === "process_log_ready" && awaited && !awaited.ready_log_line)
      refuse(
        `depends_on.${target}`,
        "It waits for the ready_log_line of a process that has none.",
        `That is ${target}.`,
      );
  }
  const command = process.is_template_disabled ? process.command : render("command", process.command);
  const base = process.base ?? dirname(reading.file);
  const directory = resolveTyped(base, render("working_dir", process.working_dir));
  const hiddenBy = project.hiddenFolders.get(base);
  const probe = (key: "readiness_probe" | "liveness_probe"): Probe | undefined => {
    const entry = process[key];
    if (!entry) return undefined;
    if ((entry.success_threshold ?? 1) > 1)
      reading.warn(placeOf(key), `${group}.${key}.success_threshold is ignored: one success is enough.`);
    const folders = { process: directory, stack: dirname(reading.file) };
    return toProbe(
      entry,
      folders,
      (template) => render(key, template),
      (problem) => refuse(key, `Its ${key} ${problem}`),
    );
  };

  const shellCommand = project.shell?.shell_command ?? reading.variables.COMPOSE_SHELL;
  const { restart = "no", exit_on_end: exitsOnEnd } = availability;
  const stopsStack = {
    completed: exitsOnEnd,
    failed: exitsOnEnd || restart === "exit_on_failure",
    skipped: availability.exit_on_skipped,
  };
  const service: ServiceDefinition = {
    name,
    group: name === group ? undefined : group,
    namespaces: process.namespace ?? ["default"],
    command: written,
    script: command || joinWords(process.entrypoint ?? []),
    shell: shellCommand ? [shellCommand, project.shell?.shell_argument ?? "-c"] : undefined,
    directory,
    shownDirectory: hiddenBy
      ? `${process.writtenDirectory ?? "."} (by way of ${hiddenBy})`
      : shownDirectory(directory, process.writtenDirectory, (path) => resolveTyped(base, path)),
    environment: environmentOf(replica, project, directory, render),
    terminal: Boolean(process.is_tty || process.is_interactive),
    disabled:
      Boolean(process.disabled || process.is_foreground) ||
      process.mcp !== undefined ||
      [name, group].some((one) => project.disabledNames.has(one)),
    daemon: process.is_daemon ?? false,
    dependsOn: [],
    readiness: probe("readiness_probe"),
    liveness: probe("liveness_probe"),
    readyPattern: process.ready_log_line?.trimEnd().replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
    successCodes: [0, ...(process.success_exit_codes ?? [])],
    restart: {
      when: restart === "exit_on_failure" ? "no" : restart,
      delaySeconds: availability.backoff_seconds ? Math.max(1, availability.backoff_seconds) : undefined,
      limit: availability.max_restarts || undefined,
    },
    ...triggersOf(process, {
      directory,
      variables: reading.variables,
      warn: (key, message) => reading.warn(placeOf(key), `${group} ${message}`),
      refuse,
    }),
    stopsStackWhen: (["completed", "failed", "skipped"] as const).filter((state) => stopsStack[state]),
    shutdown: {
      signal: shutdown.signal || undefined,
      leaderOnly: shutdown.parent_only,
      script: shutdown.command,
      keys: shutdown.send_keys && !shutdown.command ? keysOf(shutdown.send_keys) : undefined,
      timeoutSeconds: shutdown.timeout_seconds || undefined,
    },
  };
  if (service.shutdown.keys && !service.terminal)
    reading.warn(
      placeOf("shutdown"),
      `${group} has send_keys and no terminal, so a key such as Ctrl-C sends no signal. Add is_tty.`,
    );

  for (const { place, problem, detail } of mistakes)
    reading.warn(place, [`${group} is disabled.`, problem, detail ?? []].flat().join(" "));
  const [first] = mistakes;
  return first ? { ...service, disabled: true, problem: first.problem } : service;
}

function environmentOf(
  { group, number, process }: Replica,
  project: Project,
  directory: string,
  render: Render,
): EnvironmentLayer[] {
  const { reading } = project;
  const identity = { PC_PROC_NAME: group, PC_REPLICA_NUM: String(number) };
  const layers: EnvironmentLayer[] = [
    { values: { ...identity, ...(!process.is_dotenv_disabled && project.dotenv), ...project.environment } },
  ];
  if (project.env_cmds) layers.push({ commands: project.env_cmds, directory: dirname(reading.file) });
  if (process.env_file) {
    const file = resolveTyped(directory, process.env_file);
    if (!existsSync(file))
      reading.warn(process.places.env_file ?? reading, `the env_file of ${group} does not exist yet.`);
    layers.push({ file });
  }
  const own = Object.entries(process.environment ?? {}).map(([name, value]): [string, string] => [
    name,
    render("environment", value),
  ]);
  return [...layers, { values: Object.fromEntries(own) }];
}

function toProbe(
  entry: ProbeEntry,
  folders: { process: string; stack: string },
  render: (template?: string) => string,
  refuse: (problem: string) => undefined,
): Probe | undefined {
  const timing = {
    initialDelaySeconds: entry.initial_delay_seconds ?? 0,
    periodSeconds: entry.period_seconds || 10,
    timeoutSeconds: entry.timeout_seconds || 1,
    failureThreshold: entry.failure_threshold || 3,
  };
  const { exec, http_get: get } = entry;
  if (exec?.command) {
    return {
      ...timing,
      check: {
        kind: "exec",
        script: render(exec.command),
        directory: exec.working_dir ? resolveTyped(folders.stack, render(exec.working_dir)) : folders.process,
      },
    };
  }
  if (!get) return refuse("has nothing to check. Give it exec.command or http_get.");

  const [scheme, host, port, path] = [get.scheme, get.host, get.port, get.path].map((part) =>
    render(part).trim(),
  );
  const address = host?.includes("::") && !host.startsWith("[") ? `[${host}]` : host || "127.0.0.1";
  const url = `${scheme?.toLowerCase() || "http"}://${address}${port ? `:${port}` : ""}/${path?.replace(/^\//, "")}`;
  if (!/^https?:/.test(url) || !/^\d*$/.test(port ?? "") || !URL.canParse(url)) {
    return refuse("has a scheme, host or port that does not make an http or https address.");
  }
  const status = get.status_code && get.status_code < 400 ? get.status_code : 200;
  return { ...timing, check: { kind: "http", url, headers: get.headers ?? {}, status } satisfies HttpCheck };
}

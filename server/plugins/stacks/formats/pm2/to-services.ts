import { availableParallelism, userInfo } from "node:os";
import { dirname, relative, resolve } from "node:path";
import { join as joinWords } from "shlex";
import { bundlePath } from "../../../../store/installation";
import { paidFor, plainService, type Reading, type ServiceDefinition } from "../../definition";
import { timetableProblem } from "../../triggers/timetable";
import { oddCharacterIn } from "../odd-characters";
import { shownDirectory } from "../shown-directory";
import { type Command, commandOf, leadingWords } from "./command";
import { filteredNames, variablesOfCopy } from "./environment";
import { type HostPlan, PLAN_VARIABLE, READY_LINE } from "./host-plan";
import type { Pm2File } from "./read-file";
import { type App, wordsOf } from "./schema";
import { killTimeoutMs, restartOf, stopSignal } from "./supervision";
import { watchOf } from "./watch";

const LISTEN_TIMEOUT_MS = 3000;
/** Room for `node-host.ts`, since a limit counts all of a service's processes. */
const HOST_MEMORY_MB = 64;

export interface NamedApp {
  app: App;
  /** What viewers see. */
  name: string;
  /** With the values of variables. */
  filledName: string;
  variables: Record<string, string>;
  /** Why it cannot run, without any value. */
  problem?: string;
  warn(key: string, message: string): void;
}

/** One service for each copy of an app, or one for all that are a cluster. */
export function toServices(named: NamedApp, file: Pm2File, reading: Reading): ServiceDefinition[] {
  const { app, name, filledName } = named;
  const folder = dirname(reading.file);
  const directory = resolve(folder, app.cwd ?? ".");
  const inherited = { ...reading.variables, ...file.added };
  const variables = { ...inherited, ...named.variables };
  const command = commandOf(app, directory, variables);
  const problem = named.problem ?? problemOf(app, command);
  if (problem) named.warn("", `${name} is disabled. ${problem}`);
  const warn: NamedApp["warn"] = (key, message) =>
    problem ? undefined : named.warn(key, `${name} ${message}`);
  warnOfCommand(app, command, warn);

  const { count, isCluster } = problem ? { count: 1, isCluster: false } : copiesOf(app, command, warn);
  const copies = Array.from({ length: count }, (_, number) => variablesOfCopy(app, number, variables));
  const hasHost =
    command.kind === "node" && (isCluster || Boolean(app.wait_ready || app.shutdown_with_message));
  const leaderOnly = app.treekill === false || (hasHost && app.shutdown_with_message) || undefined;
  const plan: HostPlan = {
    copies: isCluster ? copies : [{}],
    isCluster,
    readyTimeoutMs: app.wait_ready ? app.listen_timeout || LISTEN_TIMEOUT_MS : undefined,
    stopBy: app.shutdown_with_message ? "message" : leaderOnly ? "signal" : "themselves",
    finalCodes: app.autorestart === false ? undefined : (app.stop_exit_codes ?? []),
    killTimeoutMs: killTimeoutMs(app, inherited),
  };
  const unset = filteredNames(app, Object.keys(inherited)).filter((one) => !(one in named.variables));
  const hiddenDirectory = shownDirectory(directory, app.cwd && file.shown(app.cwd), (path) =>
    resolve(folder, path),
  );
  const isPython = command.kind !== "shell" && command.interpreter?.includes("python");
  const memoryMb = app.max_memory_restart && Math.ceil(app.max_memory_restart / 2 ** 20) * plan.copies.length;
  const shared: ServiceDefinition = {
    ...plainService(name, shownCommand(app, command, file), directory),
    script:
      (unset.length > 0 ? `unset ${unset.join(" ")}; ` : "") + scriptOf(app, command, directory, hasHost),
    namespaces: [app.namespace ?? "default"],
    shownDirectory: hiddenDirectory,
    disabled: app.autostart === false || problem !== undefined,
    problem,
    readyPattern: hasHost && app.wait_ready ? READY_LINE : undefined,
    restart: restartOf(app),
    watch: watchOf(app, directory, (path) =>
      hiddenDirectory || file.shown(path) !== path ? file.shown(path) : undefined,
    ),
    restartTimes: problem ? undefined : restartTimesOf(app),
    memoryLimitMb: memoryMb ? memoryMb + (hasHost ? HOST_MEMORY_MB : 0) : undefined,
    shutdown: { signal: stopSignal(inherited), leaderOnly, timeoutSeconds: plan.killTimeoutMs / 1000 },
  };

  const values = {
    name: filledName,
    ...file.added,
    ...(isPython && { PYTHONUNBUFFERED: "1" }),
    ...named.variables,
    ...(hasHost && { [PLAN_VARIABLE]: JSON.stringify(plan) }),
  };
  const members = isCluster ? [{}] : copies;
  return members.map((own, number) => {
    const suffix = members.length > 1 ? `-${number}` : "";
    return paidFor(reading, {
      ...shared,
      name: name + suffix,
      group: suffix ? name : undefined,
      aliases: name === filledName ? undefined : [filledName + suffix, filledName],
      environment: [{ values: { ...values, ...own } }],
    });
  });
}

function restartTimesOf({ cron_restart: cron }: App): ServiceDefinition["restartTimes"] {
  return cron && cron !== "0" ? { cron } : undefined;
}

function problemOf(app: App, command: Command): string | undefined {
  if (!app.script) return "It has no script.";
  if (app.script === "serve")
    return 'It uses the file server that is built into pm2. Give it a script such as "npx serve".';
  if (command.kind !== "shell" && command.interpreter?.startsWith("node@"))
    return "nvm does not have the version of Node.js that its interpreter names. Install it with nvm install.";
  if (!isOwnAccount(app))
    return "It asks for another user or group, and Porthole runs everything as its own.";
  const times = restartTimesOf(app);
  const wrongTimes = times && timetableProblem(times);
  return wrongTimes && `In its cron_restart, ${wrongTimes}.`;
}

function isOwnAccount({ uid: user, gid: group }: App): boolean {
  if (user === undefined && group === undefined) return true;
  const { username, uid, gid } = userInfo();
  return (
    [undefined, username, String(uid)].includes(user) && [undefined, username, String(gid)].includes(group)
  );
}

function warnOfCommand(app: App, command: Command, warn: NamedApp["warn"]): void {
  if (command.kind === "shell" && (app.args || (app.exec_interpreter ?? "none") !== "none"))
    warn(
      "script",
      "has a space in its script, so the shell runs that alone, without args or interpreter. Put them in the script.",
    );
  const odd = oddCharacterIn([app.script, app.args].flat().join(" "));
  if (odd) warn("script", `has, in its script or args, ${odd}`);
  if (command.kind !== "shell" && command.isMissing)
    warn("script", `runs ${command.program}, which does not exist yet.`);
  if (app.filter_env === true)
    warn("filter_env", "has filter_env: true, which filters nothing, as in pm2. List the names.");
  for (const key of ["wait_ready", "shutdown_with_message"] as const)
    if (app[key] && command.kind !== "node") warn(key, `is not a Node.js script, so ${key} is ignored.`);
}

function copiesOf(app: App, command: Command, warn: NamedApp["warn"]): { count: number; isCluster: boolean } {
  const { instances: asked = 1 } = app;
  const count = asked > 0 ? asked : Math.max(1, availableParallelism() + asked);
  // With `instances` and no `exec_mode`, pm2 makes a cluster of whatever Node.js or Bun runs.
  const runner = command.kind === "shell" ? "" : (command.interpreter ?? command.program);
  const isImplied = asked !== 1 && /(^|\/)(node|nodejs|bun|npm|npx|yarn|pnpm)$/.test(runner);
  const wantsCluster = !app.execute_command && (app.exec_mode ? app.exec_mode === "cluster" : isImplied);
  if (!wantsCluster) return { count, isCluster: false };

  if (count === 1) {
    warn("instances", "is in cluster mode with one instance, so it runs as a plain process.");
  } else if (command.kind === "node") {
    warn(
      "instances",
      `is in cluster mode, so it is one service: a Node.js cluster of ${count} workers that share its port. They restart together, so a restart has a short downtime.`,
    );
    return { count, isCluster: true };
  } else {
    warn(
      "instances",
      `is in cluster mode, but only a Node.js script can share its port, so one copy runs. For ${count} separate copies, set exec_mode to fork.`,
    );
  }
  return { count: 1, isCluster: false };
}

function scriptOf(app: App, command: Command, directory: string, hasHost: boolean): string {
  if (command.kind === "shell") return app.script ?? "";
  const host = hasHost ? [bundlePath("pm2-host")] : [];
  // Node.js makes the path absolute itself. Other programs get it so, as from pm2.
  const program = command.kind === "node" ? `./${relative(directory, command.program)}` : command.program;
  return joinWords([
    ...leadingWords(command.interpreter, app.node_args),
    ...host,
    program,
    ...wordsOf(app.args),
  ]);
}

function shownCommand(app: App, command: Command, file: Pm2File): string {
  const script = file.shown(app.script ?? "");
  if (command.kind === "shell" || !script) return script;
  const shown = (value: App["args"]): App["args"] =>
    typeof value === "string" ? file.shown(value) : value?.map((word) => file.shown(word));
  const interpreter =
    command.interpreter && (app.exec_interpreter ? file.shown(app.exec_interpreter) : command.interpreter);
  const words = [...leadingWords(interpreter, shown(app.node_args)), script, ...wordsOf(shown(app.args))];
  return words.map((word) => (/^\S+$/.test(word) ? word : joinWords([word]))).join(" ");
}

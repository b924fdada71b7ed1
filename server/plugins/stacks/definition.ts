/** What a stack file says, whatever its format. Definitions are stored, so fields may only be added. */
import { dirname } from "node:path";
import type { ExtensionPoint } from "../../kernel/extensions";
import type { Slots } from "./slots";

export const CONDITIONS = [
  "process_started",
  "process_completed",
  "process_completed_successfully",
  "process_healthy",
  "process_log_ready",
] as const;

export type Condition = (typeof CONDITIONS)[number];

export interface Dependency {
  name: string;
  condition: Condition;
  /** Only an order: starting the dependent does not start this one. */
  orderOnly?: boolean;
}

export interface ExecCheck {
  kind: "exec";
  script: string;
  directory: string;
}

export interface HttpCheck {
  kind: "http";
  url: string;
  headers: Record<string, string>;
  status: number;
}

export interface Probe {
  check: ExecCheck | HttpCheck;
  initialDelaySeconds: number;
  periodSeconds: number;
  timeoutSeconds: number;
  failureThreshold: number;
}

/** Later layers win. A file is read at each start, and commands run once each time the stack comes up. */
export type EnvironmentLayer =
  | { values: Record<string, string> }
  | { file: string }
  | { commands: Record<string, string>; directory: string };

/**
 * A file, or a folder with all that is in it. A glob with a slash is tried on the path from the root, and one
 * without on the last name. An excluded folder is not entered.
 */
export interface WatchRoot {
  /** Absolute. It need not exist. */
  path: string;
  /** What everyone sees in its place, if a variable went into it. */
  shownPath?: string;
  include: string[];
  exclude: string[];
}

/** Files whose change restarts a service. */
export interface FileWatch {
  roots: WatchRoot[];
  debounceMs: number;
  /** Its dependents restart after it. */
  cascade: boolean;
  /** Also leaves out what process-compose does: dependencies, build output, logs and editors' scratch files. */
  defaultExcludes?: boolean;
  maxFolders?: number;
}

/** A format checks it with `timetableProblem`. */
export type Timetable = { cron: string; timeZone?: string } | { intervalSeconds: number };

export interface ServiceDefinition {
  /** With any variables as the file has them, since everyone sees it. */
  name: string;
  /** The name that its replicas share. */
  group?: string;
  /** Those two with the variables filled in. It answers to these too. */
  aliases?: string[];
  namespaces: string[];
  /** As the file has it. This is what viewers see, since a variable may hold a secret. */
  command: string;
  /** With variables and templates filled in. */
  script: string;
  /** The program and flag that take a script, where that is not bash. */
  shell?: string[];
  directory: string;
  /** What viewers see in its place, if a variable went into it. */
  shownDirectory?: string;
  environment: EnvironmentLayer[];
  terminal: boolean;
  /** Started only by name. */
  disabled: boolean;
  /** Its command only launches it. */
  daemon: boolean;
  /** Why it cannot run here. */
  problem?: string;
  dependsOn: Dependency[];
  readiness?: Probe;
  liveness?: Probe;
  /** A regular expression for the output that says it is ready. */
  readyPattern?: string;
  successCodes: number[];
  restart: {
    when: "no" | "on_failure" | "always";
    delaySeconds?: number;
    limit?: number;
    /** Each delay is this much longer than the last, until a run has lasted `resetSeconds`. */
    backoff?: { factor: number; longestSeconds: number; resetSeconds: number };
    /** It is given up after `limit` runs in a row that each lasted less than `seconds`. */
    shortRuns?: { seconds: number; limit: number };
    /** It is not restarted after these exit codes. */
    finalCodes?: number[];
  };
  watch?: FileWatch;
  /** It runs at these times, and not when the stack comes up. */
  schedule?: { times: Timetable; runOnStart: boolean; maxConcurrent: number };
  /** It is restarted at these times. */
  restartTimes?: Timetable;
  /** It is restarted when its processes use more. */
  memoryLimitMb?: number;
  stopsStackWhen: ("completed" | "failed" | "skipped")[];
  shutdown: {
    signal?: number;
    leaderOnly?: boolean;
    script?: string;
    keys?: string;
    timeoutSeconds?: number;
  };
}

export interface StackDefinition {
  name?: string;
  services: ServiceDefinition[];
  /** What comes up when nothing is named. By default, all that is not disabled. If empty, the user must choose. */
  defaultServices?: string[];
  /** What `envName` may choose from. */
  envNames?: string[];
  /** From a format that numbers its services. It is given them again, to keep to. */
  slots?: Slots;
  /** The Docker Compose project that it runs, which no other stack should. */
  composeProject?: string;
}

export interface StackSource {
  /** Absolute, as are the overrides. */
  file: string;
  overrides: string[];
  /** The overrides are whichever lie beside the file each time that it is read. */
  findsOverrides?: boolean;
  /** Those that its services had when it was last read, if it is in force. */
  slots?: Slots;
  /** Which of the file's own sets of variables is used, such as pm2's `env_NAME`. */
  envName?: string;
  /** The variables of the shell that asked for the stack, which lie over the server's. */
  environment: Record<string, string>;
  /** Whose those are: a person's id, or an agent's credential. */
  environmentOwner?: string;
  /** What the login environment of its folder added when it came up. */
  profile?: Record<string, string>;
}

export interface Place {
  file: string;
  line?: number;
}

/** A format reads through this, so that every file is watched and every message has its place. */
export interface Reading extends StackSource {
  /** The server's variables with `profile` and `environment` over them. */
  variables: Record<string, string | undefined>;
  /** The `PORTHOLE_PORT_` variables, which are among `variables` too. */
  portVariables: Record<string, string>;
  /** The first of a process's `count` neighbouring ports. It is the usual one unless that is taken. */
  portFor(process: string, usual: number, count: number): number;
  /** With LF line ends and no BOM. Undefined if the file is missing. */
  readIfPresent(file: string): string | undefined;
  read(file: string, askedAt?: Place): string;
  /** For a file that another program reads. The stack gets the ports that it names, and is loaded again when it changes. */
  follow(file: string): void;
  warn(place: Place, message: string): void;
  error(place: Place, message: string): Error;
  /** Counts text that the files give rise to, and throws past the limit. A small file can ask for gigabytes. */
  spend(characters: number): void;
  /** Says where a dependency is written, for the errors about cycles and unknown names. */
  noteDependency(service: string, dependency: string, place: Place): void;
}

export interface StackFormat {
  id: string;
  reads(file: string): boolean;
  /** `discover` may pair a file with others, which are then looked for each time that it is read. */
  hasOverrideFiles?: boolean;
  /** Its files in a directory whose entries are `names`. */
  discover(directory: string, names: string[]): Pick<StackSource, "file" | "overrides">[];
  load(reading: Reading): StackDefinition;
  /** Gives a stored definition what `load` now adds by itself, so that it does not show as edited. */
  upgrade?(stored: ServiceDefinition): ServiceDefinition;
}

export const stackFormatsPoint: ExtensionPoint<StackFormat> = {
  id: "porthole.stackFormats",
  description: "Kinds of file that describe a stack.",
  nameOf: (format) => format.id,
};

export const MAX_SERVICES = 1000;

/** A format calls this as soon as it knows, so that it does no work for a file that will be refused. */
export function limitServices(reading: Reading, count: number): void {
  if (count > MAX_SERVICES) throw reading.error(reading, `it has more than ${MAX_SERVICES} services.`);
}

/** Each service has its own copy of what the file says once, so its whole size counts. */
export function paidFor<Value>(reading: Reading, value: Value): Value {
  reading.spend(JSON.stringify(value).length);
  return value;
}

/** The folder that a stack belongs to. */
export function folderOf(file: string): string {
  return dirname(file).replace(/\/\.vscode$/i, "") || "/";
}

/** A service that runs once, on pipes, and waits for nothing. */
export function plainService(name: string, command: string, directory: string): ServiceDefinition {
  return {
    name,
    namespaces: ["default"],
    command,
    script: command,
    directory,
    environment: [],
    terminal: false,
    disabled: false,
    daemon: false,
    dependsOn: [],
    successCodes: [0],
    restart: { when: "no" },
    stopsStackWhen: [],
    shutdown: {},
  };
}

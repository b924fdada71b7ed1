import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { freePort } from "./free-port";

export const ROOT = join(import.meta.dirname, "..", "..");
export const CLI = join(ROOT, "bin", "porthole.js");

/** Unsets the variables that would lead past a scratch HOME, and certificates, which each Node would read at its start. */
const WITHOUT_USER_SETTINGS = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) =>
      /^(XDG_\w+_HOME|VSCODE_\w+|PORTHOLE_(URL|TOKEN|PROJECT)|NODE_EXTRA_CA_CERTS)$/.test(name),
    )
    .map((name) => [name, undefined]),
);

export interface PortholeOptions {
  /** The content of config.yaml. */
  config?: string;
  /** Extra flags for `serve`. */
  args?: string[];
  env?: Record<string, string>;
  /** Another copy of the program. */
  cli?: string;
  /** Another Node to run it with. */
  node?: string;
  homeName?: string;
}

/** A home and a project in a scratch directory, with a real server on them. */
export class Porthole {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), "porthole-test-")));
  readonly project = join(this.directory, "project");
  /** HOME, so that no test sees the IDEs or settings of whoever runs it. */
  readonly userHome = join(this.directory, "user");
  readonly home: string;
  url = "";
  token = "";
  /** The link that the server printed. */
  signInUrl = "";
  /** All that the current server has printed. */
  printed = "";
  server?: ChildProcess;
  /** A command that runs the CLI somewhere else, and the home's path from here if that differs. */
  protected wrapper: string[] = [];
  protected homeAsSeen?: string;

  constructor(private readonly options: PortholeOptions = {}) {
    this.home = join(this.directory, options.homeName ?? "home");
    mkdirSync(this.project);
    mkdirSync(this.userHome);
    mkdirSync(this.home, { recursive: true });
    if (options.config !== undefined) writeFileSync(join(this.home, "config.yaml"), options.config);
  }

  get cliPath() {
    return this.options.cli ?? CLI;
  }

  get nodePath() {
    return this.options.node ?? process.execPath;
  }

  get #liveServer() {
    const { server } = this;
    return server?.exitCode === null && server.signalCode === null ? server : undefined;
  }

  /** Starts the server, on the same port if it has run before. */
  async start() {
    const port = this.url ? new URL(this.url).port : String(await freePort());
    const server = this.spawnCli([
      "serve",
      "--port",
      port,
      "--project",
      this.project,
      ...(this.options.args ?? []),
    ]);
    this.server = server;
    this.printed = "";
    this.signInUrl = await new Promise((resolve, reject) => {
      const collect = (chunk: Buffer) => {
        this.printed += chunk.toString();
        const link = /https?:\S+code=\S+(?=\n)/.exec(this.printed);
        if (link) resolve(link[0]);
      };
      server.stdout.on("data", collect);
      server.stderr.on("data", collect);
      server.once("close", () => reject(new Error(`The server ended:\n${this.printed}`)));
    });
    this.url = JSON.parse(this.read("server.json")).url;
    this.token = this.read("owner.token").trim();
    return this;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const server = this.#liveServer;
    if (!server) return;
    server.kill(signal);
    await once(server, "close");
  }

  crash() {
    return this.stop("SIGKILL");
  }

  read(fileInHome: string) {
    return readFileSync(join(this.homeAsSeen ?? this.home, fileInHome), "utf8");
  }

  /** A request with the owner's token, unless `init` has another. */
  fetch(path: string, init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> } = {}) {
    const headers = { authorization: `Bearer ${this.token}`, ...init.headers };
    return fetch(this.url + path, { redirect: "manual", ...init, headers });
  }

  /** A tool's status and body, whatever they are. */
  async tryCall(tool: string, input: unknown = {}, headers: Record<string, string> = {}) {
    const response = await this.fetch(`/api/tools/${tool}`, {
      method: "POST",
      body: JSON.stringify(input),
      headers,
    });
    return { status: response.status, body: await response.json() };
  }

  async call(tool: string, input: unknown = {}, headers: Record<string, string> = {}) {
    const { status, body } = await this.tryCall(tool, input, headers);
    if (status !== 200) throw new Error(`${tool} failed with ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** Launches a command and returns its id. */
  async launch(command: string, input: object = {}): Promise<string> {
    return (await this.call("launch_process", { command, ...input })).process_id;
  }

  /** Launches a command and waits for its end. */
  run(command: string, input: object = {}) {
    return this.call("launch_process", { command, wait_for_completion: true, ...input });
  }

  async download(processId: string, query = "") {
    const response = await this.fetch(`/api/processes/${processId}/output${query}`);
    if (!response.ok) throw new Error(`The download failed with ${response.status}.`);
    return Buffer.from(await response.arrayBuffer());
  }

  spawnCli(args: string[], env: Record<string, string> = {}, cwd = this.project) {
    const [program = "", ...words] = [...this.wrapper, this.nodePath, this.cliPath, ...args];
    return spawn(program, words, {
      cwd,
      env: {
        ...process.env,
        ...WITHOUT_USER_SETTINGS,
        HOME: this.userHome,
        PORTHOLE_HOME: this.home,
        ...this.options.env,
        ...env,
      },
    });
  }

  /** Runs a command of the CLI to its end. */
  async cli(args: string[], { input = "" as string | Buffer, env = {}, cwd = this.project } = {}) {
    const child = this.spawnCli(args, env, cwd);
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    return { stdout, stderr, code };
  }

  /** Spares starting the CLI. False if the server is away, or a test has left it unable to do this. */
  async #shutDownOverHttp() {
    const server = this.#liveServer;
    if (!server) return false;
    const exited = once(server, "exit");
    const outcome = await this.call("shutdown_server").catch(() => undefined);
    if (outcome?.survivors.length !== 0) return false;
    await exited;
    return true;
  }

  async [Symbol.asyncDispose]() {
    const { code, stderr } = (await this.#shutDownOverHttp())
      ? { code: 0, stderr: "" }
      : await this.cli(["shutdown"]);
    await this.crash();
    rmSync(this.directory, { recursive: true, force: true });
    if (code !== 0) throw new Error(`Shutting down failed: ${stderr}`);
  }
}

export async function startPorthole(options?: PortholeOptions) {
  const porthole = new Porthole(options);
  try {
    return await porthole.start();
  } catch (error) {
    await porthole[Symbol.asyncDispose]();
    throw error;
  }
}

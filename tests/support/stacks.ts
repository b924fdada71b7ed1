import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, vi } from "vitest";
import type { Porthole } from "./porthole";

/** Retries until nothing throws. Unlike `expect.poll`, it works in concurrent tests. */
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

/** A folder of its own with some files, the first of which is a stack's. */
export class StackFolder {
  readonly directory: string;
  readonly file: string;
  id = "";

  constructor(
    private readonly porthole: Porthole,
    files: string | Record<string, string>,
  ) {
    const all = typeof files === "string" ? { "process-compose.yaml": files } : files;
    this.directory = mkdtempSync(join(porthole.project, "stack-"));
    this.file = join(this.directory, Object.keys(all)[0]);
    for (const [name, content] of Object.entries(all)) this.write(name, content);
  }

  write(name: string, content: string) {
    mkdirSync(dirname(join(this.directory, name)), { recursive: true });
    writeFileSync(join(this.directory, name), content);
  }

  /** The lines of a file that the services write. */
  lines(name: string) {
    const file = join(this.directory, name);
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  }

  inspect(input = {}) {
    return this.porthole.call("stack_inspect", { file: this.file, ...input });
  }

  async up(input = {}) {
    const stack = await this.porthole.call("stack_up", { file: this.file, ...input });
    this.id = stack.stack_id;
    return stack;
  }

  status() {
    return this.porthole.call("stack_status", { stack_id: this.id });
  }

  control(service: string, action: string, input = {}) {
    return this.porthole.call("stack_control", { stack_id: this.id, service, action, ...input });
  }

  apply() {
    return this.porthole.call("stack_apply", { stack_id: this.id });
  }

  /** What an apply would do, by service. */
  async changes() {
    const { changes = [] } = await this.status();
    return Object.fromEntries(changes.map(({ service, action }) => [service, action]));
  }

  down() {
    return this.porthole.call("stack_down", { stack_id: this.id });
  }

  async services() {
    return Object.fromEntries((await this.status()).services.map((service) => [service.name, service]));
  }

  /** Waits until each named service has a state, or matches an object. Resolves with all of them. */
  async until(wanted: Record<string, string | object>) {
    const shapes = Object.entries(wanted).map(([name, state]) => [
      name,
      typeof state === "string" ? { state } : state,
    ]);
    return eventually(async () => {
      const services = await this.services();
      expect(services).toMatchObject(Object.fromEntries(shapes));
      return services;
    });
  }

  async runOf(name: string) {
    return this.porthole.call("get_process", { process_id: (await this.services())[name].process_id });
  }

  async outputOf(name: string) {
    return (await this.porthole.download((await this.services())[name].process_id)).toString();
  }

  async [Symbol.asyncDispose]() {
    if (this.id) await this.porthole.call("stack_remove", { stack_id: this.id });
  }
}

export async function upStack(porthole: Porthole, files: string | Record<string, string>, input = {}) {
  const stack = new StackFolder(porthole, files);
  await stack.up(input);
  return stack;
}

/** Shell for a service that holds still until the test writes a file. */
export const untilFile = (name: string) => `until test -e ${name}; do sleep 0.02; done`;

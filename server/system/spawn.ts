/**
 * Starts a program without Node's `spawn`, which reports a death by a real-time signal as the exit code 0, and
 * whose stdio "pipes" are sockets, on which `echo x > /dev/stderr` fails.
 */
import { closeSync } from "node:fs";
import { bind, makePipe, STRUCTURE_BYTES, systemError } from "./libc";

const POSIX_SPAWN_SETSIGDEF = 0x04;
const POSIX_SPAWN_SETSIGMASK = 0x08;
const POSIX_SPAWN_SETSID = process.platform === "linux" ? 0x80 : 0x400;
const WNOHANG = 1;

const spawn = bind(
  "int posix_spawn(_Out_ int *pid, str path, void *actions, void *attributes, str *args, str *variables)",
);
const initActions = bind("int posix_spawn_file_actions_init(void *actions)");
const addDup2 = bind("int posix_spawn_file_actions_adddup2(void *actions, int fd, int target)");
const destroyActions = bind("int posix_spawn_file_actions_destroy(void *actions)");
const waitpid = bind("int waitpid(int pid, _Out_ int *status, int options)");

// Node ignores SIGPIPE, and a program would inherit that.
const attributes = Buffer.alloc(STRUCTURE_BYTES);
bind("int posix_spawnattr_init(void *attributes)")(attributes);
bind("int posix_spawnattr_setsigdefault(void *, void *)")(attributes, Buffer.alloc(STRUCTURE_BYTES, 0xff));
bind("int posix_spawnattr_setsigmask(void *, void *)")(attributes, Buffer.alloc(STRUCTURE_BYTES));
bind("int posix_spawnattr_setflags(void *, short)")(
  attributes,
  POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK,
);

/** `signal` is 0 if the program exited by itself. */
export type OnExit = (exitCode: number, signal: number) => void;

const children = new Map<number, OnExit>();

process.on("SIGCHLD", () => {
  for (const [pid, onExit] of children) {
    const result: [number] = [0];
    if (waitpid(pid, result, WNOHANG) !== pid) continue;
    children.delete(pid);
    const [status] = result;
    onExit((status >> 8) & 0xff, status & 0x7f);
  }
});

/** Starts a program in a session of its own, in the current directory, and returns its pid. */
function spawnInSession(words: string[], variables: string[], stdio: number[], onExit: OnExit): number {
  const actions = Buffer.alloc(STRUCTURE_BYTES);
  initActions(actions);
  for (const [target, fd] of stdio.entries()) addDup2(actions, fd, target);
  const pid: [number] = [0];
  const failure = spawn(pid, words[0], actions, attributes, [...words, null], [...variables, null]);
  destroyActions(actions);
  if (failure !== 0) throw systemError("spawn", failure);
  children.set(pid[0], onExit);
  return pid[0];
}

/** Returns this side's ends of the pipes. */
export function spawnOnPipes(
  words: string[],
  variables: string[],
  onExit: OnExit,
): Record<"pid" | "stdin" | "stdout" | "stderr", number> {
  const ours: number[] = [];
  const theirs: number[] = [];
  const open = (ourEnd: "read" | "write"): number => {
    const pipe = makePipe();
    ours.push(pipe[ourEnd]);
    theirs.push(ourEnd === "read" ? pipe.write : pipe.read);
    return pipe[ourEnd];
  };
  try {
    const ends = { stdin: open("write"), stdout: open("read"), stderr: open("read") };
    return { pid: spawnInSession(words, variables, theirs, onExit), ...ends };
  } catch (error) {
    for (const fd of ours) closeSync(fd);
    throw error;
  } finally {
    for (const fd of theirs) closeSync(fd);
  }
}

/** Does synchronous work in another directory. The runner otherwise stays in the root, which cannot be deleted. */
export function inDirectory<Result>(directory: string, work: () => Result): Result {
  process.chdir(directory);
  try {
    return work();
  } finally {
    process.chdir("/");
  }
}

/** The few system calls that Node does not offer. */
import { getSystemErrorName } from "node:util";
import koffi from "koffi";

const IS_LINUX = process.platform === "linux";
const F_SETFD = 2;
const FD_CLOEXEC = 1;
const LOCK_EX = 2;
const LOCK_NB = 4;
/** Where `struct termios` has its local modes, and ICANON among them. */
const CANONICAL_FLAG = IS_LINUX ? { offset: 12, mask: 0x2 } : { offset: 24, mask: 0x100 };
/** Room for any of the C library's structures that are used here. */
export const STRUCTURE_BYTES = 1024;

const library = koffi.load(null);

/** Binds a C function that returns a number. */
export function bind(declaration: string): (...args: unknown[]) => number {
  return library.func(declaration);
}

const pipe = bind("int pipe(void *ends)");
const fcntl = bind("int fcntl(int fd, int command, ...)");
const flock = bind("int flock(int fd, int operation)");
const tcgetattr = bind("int tcgetattr(int fd, void *settings)");

/** An error like those of Node's own calls. */
export function systemError(call: string, number = koffi.errno()): NodeJS.ErrnoException {
  const code = getSystemErrorName(-number);
  return Object.assign(new Error(`${call} ${code}`), { code });
}

export function makePipe(): { read: number; write: number } {
  const ends = Buffer.alloc(8);
  if (pipe(ends) !== 0) throw systemError("pipe");
  const [read = -1, write = -1] = new Int32Array(ends.buffer, ends.byteOffset, 2);
  keepFromChildren(read);
  keepFromChildren(write);
  return { read, write };
}

export function keepFromChildren(fd: number): void {
  fcntl(fd, F_SETFD, "int", FD_CLOEXEC);
}

/** False if another process has the lock. It lasts until the descriptor is closed. */
export function tryToLock(fd: number): boolean {
  if (flock(fd, LOCK_EX | LOCK_NB) === 0) return true;
  const error = systemError("flock");
  if (error.code === "EAGAIN") return false;
  throw error;
}

const settings = Buffer.alloc(STRUCTURE_BYTES);

/** Whether a terminal collects whole lines for its program, rather than handing over each key. */
export function isCanonical(fd: number): boolean {
  if (tcgetattr(fd, settings) !== 0) return false;
  return (settings.readUInt32LE(CANONICAL_FLAG.offset) & CANONICAL_FLAG.mask) !== 0;
}

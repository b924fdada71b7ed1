/** SQLite's primary result codes. An extended code has one of these as its lowest byte. */
export const SQLITE = { BUSY: 5, IOERR: 10, CORRUPT: 11, FULL: 13, NOTADB: 26 };

/** Troubles of the box rather than of Porthole. */
const TROUBLES: [codes: (string | number)[], explanation: string][] = [
  [["ENOSPC", "EDQUOT", SQLITE.FULL], "The disk is full. Free some space, or remove old runs."],
  [["EROFS"], "The file system is read-only. Mount it for writing."],
  [
    ["EMFILE", "ENFILE"],
    "Porthole has too many files open. Stop some processes, or raise its limit (ulimit -n).",
  ],
  [[SQLITE.BUSY], "Another program has locked Porthole's database. Close that program, and try again."],
  [[SQLITE.IOERR], "Porthole's database cannot be written. The disk may be full or failing."],
  [
    [SQLITE.CORRUPT, SQLITE.NOTADB],
    "Porthole's database is damaged. With the server stopped, restore porthole.db from a backup, or move it away to start afresh.",
  ],
];

/** Where Node, libsql and Prisma keep an error's code and its cause. */
interface Coded {
  code?: unknown;
  rawCode?: number;
  originalCode?: string;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** Explains a failure that is the box's, and that may pass: a full disk, say, or a locked database. */
export function troubleIn(error: unknown): string | undefined {
  // A Set's iterator also visits what is added on the way.
  const chain = new Set([error]);
  for (const link of chain) {
    const { code, rawCode, originalCode, cause, meta } = (link ?? {}) as Coded;
    // Prisma keeps only the name, such as SQLITE_IOERR_WRITE, of a code that it meets at a commit.
    const [, named] =
      Object.entries(SQLITE).find(([name]) => String(code).startsWith(`SQLITE_${name}`)) ?? [];
    const sqliteCode = Number(rawCode ?? originalCode ?? named) & 0xff;
    const found = TROUBLES.find(([codes]) => codes.includes(sqliteCode || String(code)));
    if (found) return found[1];
    chain.add(cause).add(meta?.driverAdapterError);
  }
  return undefined;
}

/** Troubles of the box rather than of Porthole, by how the system or SQLite reports them. */
const TROUBLES: [pattern: RegExp, explanation: string][] = [
  [
    /\b(ENOSPC|EDQUOT|SQLITE_FULL)\b|database or disk is full/,
    "The disk is full. Free some space, or remove old runs.",
  ],
  [/\bEROFS\b/, "The file system is read-only. Mount it for writing."],
  [
    /\b(EMFILE|ENFILE)\b/,
    "Porthole has too many files open. Stop some processes, or raise its limit (ulimit -n).",
  ],
  [
    /\bSQLITE_BUSY\b|database is locked/,
    "Another program has locked Porthole's database. Close that program, and try again.",
  ],
  [
    /\bSQLITE_IOERR|disk I\/O error/,
    "Porthole's database cannot be written. The disk may be full or failing.",
  ],
  [
    /\bSQLITE_(CORRUPT|NOTADB)\b|disk image is malformed/,
    "Porthole's database is damaged. With the server stopped, restore porthole.db from a backup, or move it away to start afresh.",
  ],
];

/** The cause and the fix, if an error's text tells of such a trouble. */
export function explainTrouble(report: string): string | undefined {
  return TROUBLES.find(([pattern]) => pattern.test(report))?.[1];
}

import { troubleIn } from "../../kernel/errors";

/** The runner reports a system error as its message alone, in which Node names the code. */
function codeIn(message: string): string | undefined {
  return /\bE[A-Z]{3,}\b/.exec(message)?.[0];
}

/** The cause and the fix, where the message tells of a trouble of the box. */
export function explainRunnerError(message: string): string {
  return troubleIn({ code: codeIn(message) }) ?? message;
}

export function explainRecordingError(message: string): string {
  return ["EACCES", "EPERM", "EROFS"].includes(codeIn(message) ?? "")
    ? "The output folder in Porthole's home cannot be written. Check its owner, its mode and its mount."
    : explainRunnerError(message);
}

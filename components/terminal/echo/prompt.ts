/** The terminal, as far as guessing an echo needs it. */
export interface Prompt {
  /** The cursor's line, up to the cursor. */
  text: string;
  /** The line before it, where a question may stand. */
  above: string;
  /** Counted from the start of the scrollback. */
  row: number;
  /** How many free cells follow the cursor. */
  room: number;
  isFullScreen: boolean;
  /** Bracketed paste is on. A shell has it on only while it edits a command, and not for the command's own prompts. */
  isLineEditor: boolean;
}

/** An arrow counts only after a path or a host, as in fish, since programs that ask a question draw one too. */
const SHELL_PROMPT = /([$#%❯➜λ]|[~/@].*[>›»]) $/;
const SECRET = /pass(word|wort|phrase|code)|secret|token|\b(pin|key|otp)\b/i;

export const looksLikeShell = (text: string): boolean => SHELL_PROMPT.test(text);

export const mentionsSecret = (text: string): boolean => SECRET.test(text);

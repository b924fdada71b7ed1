import fc from "fast-check";
import { expect, test } from "vitest";
import { Predictions } from "../../components/terminal/echo/predictions";
import type { Prompt } from "../../components/terminal/echo/prompt";
import { textOf } from "../support/properties";

const ROUND_TRIP_MS = 200;
const [BACKSPACE, ENTER, TAB] = ["\x7f", "\r", "\t"];
const COLUMNS = 200;

type Program = (screen: Prompt, key: string) => Partial<Prompt>;

const screenWith = (look: Partial<Prompt>): Prompt => ({
  text: "",
  above: "",
  row: 0,
  room: COLUMNS,
  isFullScreen: false,
  isLineEditor: false,
  ...look,
});

const SHELL = { text: "box$ ", isLineEditor: true };
const nextLine = ({ text, row }: Prompt, look: Partial<Prompt>) =>
  screenWith({ above: text, row: row + 1, ...look });

const shell: Program = (screen, key) => {
  const { text } = screen;
  if (key === ENTER) return nextLine(screen, SHELL);
  if (key === BACKSPACE) return { text: text === SHELL.text ? text : text.slice(0, -1) };
  return { text: text + (key === TAB ? "/" : key) };
};

/** Types keys at a program that is a round trip away. Gives, for each, the line shown at once and the line to come. */
function typeAt(program: Program, first: Partial<Prompt>, keys: string, pauses: number[]) {
  const predictions = new Predictions(ROUND_TRIP_MS);
  let [time, drawn] = [0, screenWith(first)];
  let truth = drawn;
  const onTheirWay: { time: number; screen: Prompt }[] = [];
  predictions.onOutput(drawn, time);
  return Array.from(keys, (key, index) => {
    time += pauses[index % pauses.length];
    while (onTheirWay.length > 0 && onTheirWay[0].time <= time) {
      const [output] = onTheirWay.splice(0, 1);
      drawn = output.screen;
      predictions.onOutput(drawn, output.time);
    }
    if ((predictions.deadline ?? Infinity) <= time) predictions.giveUp();
    const change = program(truth, key);
    truth = { ...truth, ...change };
    if (Object.keys(change).length > 0) onTheirWay.push({ time: time + ROUND_TRIP_MS, screen: truth });
    predictions.onKey(key, drawn, time);
    return { guess: predictions.expected, truth: truth.text };
  });
}

const pauses = fc.array(fc.integer({ min: 1, max: 2 * ROUND_TRIP_MS }), { minLength: 1, size: "large" });
const guessesOf = (typed: ReturnType<typeof typeAt>) => typed.flatMap(({ guess }) => guess ?? []);

test("at a shell's prompt, every key is shown at once as it will be echoed", () => {
  fc.assert(
    fc.property(textOf(Array.from("abx *."), 40), pauses, (keys, waits) => {
      for (const { guess, truth } of typeAt(shell, SHELL, keys, waits)) expect(guess).toBe(truth);
    }),
  );
});

test("whatever is typed at a shell, a guess is a line that the shell does show", () => {
  fc.assert(
    fc.property(textOf([...Array.from("abcdef "), BACKSPACE, ENTER, TAB], 60), pauses, (keys, waits) => {
      const typed = typeAt(shell, SHELL, keys, waits);
      expect([SHELL.text, ...typed.map(({ truth }) => truth)]).toEqual(
        expect.arrayContaining(guessesOf(typed)),
      );
    }),
  );
});

test.for([
  ["Enter", ENTER],
  ["Tab", TAB],
  ["a wide character", "語"],
])("guesses come back after %s for someone who never pauses", ([, key]) => {
  fc.assert(
    fc.property(fc.integer({ min: 30, max: ROUND_TRIP_MS - 1 }), (pause) => {
      const typed = typeAt(shell, SHELL, `cd${key}git commit --amend`, [pause]);
      for (const { guess, truth } of typed.slice(-5)) expect(guess).toBe(truth);
    }),
  );
});

const silent: Program = () => ({});
const masking =
  (mask: string): Program =>
  ({ text }) => ({ text: text + mask });

test.for<[string, Partial<Prompt>, Program]>([
  ["that is silent", { text: "Password: " }, silent],
  ["that looks like the shell's", { text: "box$ " }, silent],
  ["with line editing", { text: "Your token> ", isLineEditor: true }, silent],
  ["that names no secret", { text: "Code> ", isLineEditor: true }, silent],
  ["that is a bare arrow", { text: "> ", isLineEditor: true }, masking("*")],
  ["under its question", { above: "Password", text: "❯ ", isLineEditor: true }, masking("•")],
  ...Array.from("*#.x").map((mask): [string, Partial<Prompt>, Program] => [
    `that answers with ${mask}`,
    { text: "Say: " },
    masking(mask),
  ]),
  [
    "that turns echo off late",
    { text: "Password: " },
    ({ text }, key) => (text.length < "Password: 123".length ? { text: text + key } : {}),
  ],
  ["in a full-screen program", { ...SHELL, isFullScreen: true }, shell],
])("nothing of a secret is shown at a prompt %s, even if it is typed ahead", ([, look, asking]) => {
  const program: Program = (screen, key) => {
    if (screen.row > 0) return asking(screen, key);
    return key === ENTER ? nextLine(screen, look) : shell(screen, key);
  };
  fc.assert(
    fc.property(textOf(Array.from("SU*#.x"), 20), pauses, (secret, waits) => {
      const typed = typeAt(program, SHELL, `login${ENTER}${secret}`, waits);
      for (const guess of guessesOf(typed)) expect("box$ login").toContain(guess);
    }),
  );
});

test("guesses that are not echoed go away within a second, however long the typing goes on", () => {
  const typed = typeAt(silent, SHELL, "a long line that is never echoed", [100]);
  expect(guessesOf(typed).at(-1)).toBe("box$ a long lin");
});

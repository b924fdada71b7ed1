import { expect, test } from "vitest";
import { mainPortOf, portFor } from "../../server/plugins/previews/port-choice";

const runWith = (PORT?: number) => ({ state: { label: { environment: { PORT: String(PORT) } } } });

test.each([
  { held: [9090, 3000], main: 3000 },
  { held: [9090, 3000], given: 9090, main: 9090 },
  { held: [9229, 41_000], main: 41_000 },
  { held: [9229], main: undefined },
])("the main port of $held is $main", ({ held, given, main }) => {
  expect(mainPortOf(runWith(given), held)).toBe(main);
});

test.each([
  { when: "it is the only one", others: [], held: [3001], next: 3001 },
  { when: "a debugger opens first", others: [], held: [9229], next: undefined },
  { when: "two are new", others: [], held: [3001, 3002], next: undefined },
  { when: "the others are back", others: [9090], held: [3001, 9090], next: 3001 },
  { when: "another is missing too", others: [9090], held: [3001], next: undefined },
  { when: "a helper has a new random port", others: [41_000], held: [3001, 42_000], next: 3001 },
  { when: "that helper opens first", others: [41_000], held: [42_000], next: undefined },
  { when: "PORT says which", others: [9090], held: [3001, 3002], given: 3002, next: 3002 },
  { when: "it has never been open", others: undefined, held: [3001], next: undefined },
])("port 3000 is followed to $next when $when", ({ others, held, given, next }) => {
  const record = { port: 3000, run: { otherPorts: others, wasGiven: given !== undefined } };
  expect(portFor(record, runWith(given), held)).toBe(next);
});

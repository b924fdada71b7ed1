import { afterAll, beforeAll, expect } from "vitest";
import { onPage } from "../inspector/support";
import { startJava, startXvfb } from "../support/java";
import type { Porthole } from "../support/porthole";

export const RUN = "//div[@class='ActionButton' and @text='Run']";
export const FRAME = { x: 100, y: 50, width: 900, height: 500 };

/** Each has a screen of its own, since two would take the focus from each other. */
export async function openShowroom(porthole: Porthole) {
  const screen = await startXvfb();
  const program = await startJava("Showroom", screen);
  const page = onPage(porthole, (await porthole.call("ide_attach", { pid: program.pid })).page_id);
  return {
    ...page,
    program,
    screen,
    on: async (xpath: string, tool: string, input = {}) =>
      page.call(tool, { component_id: (await page.one(xpath)).id, ...input }),
    async [Symbol.asyncDispose]() {
      await program.end();
      await screen[Symbol.asyncDispose]();
      expect(program.printed).not.toMatch(/uncaught|Exception/);
    },
  };
}

export function sharedShowroom(porthole: Porthole) {
  const shared = {} as Awaited<ReturnType<typeof openShowroom>>;
  beforeAll(async () => void Object.assign(shared, await openShowroom(porthole)));
  afterAll(() => shared[Symbol.asyncDispose]());
  return shared;
}

export const middleOf = ({ bounds: { x, y, width, height } }) => ({ x: x + width / 2, y: y + height / 2 });

/** Reads and events travel apart, so they cross. A view must end up current in whichever order they arrive. */
import { join } from "node:path";
import type { APIResponse, Page, Route } from "@playwright/test";
import { expect, test } from "../support/browser";
import { intellijPlugin, writeFiles } from "../support/ides";
import type { Porthole } from "../support/porthole";

async function open(page: Page, name: string) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
}

/** Call it before the page opens. It gives a wait for an event whose text has all the words. */
async function listen(page: Page) {
  await page.addInitScript(() => {
    window.heard = [];
    window.WebSocket = class extends WebSocket {
      constructor(...args) {
        super(...args);
        // After the page's own listeners.
        this.addEventListener("message", ({ data }) => setTimeout(() => window.heard.push(String(data))));
      }
    };
  });
  return (...words: string[]) =>
    page.waitForFunction((all) => window.heard.some((text) => all.every((it) => text.includes(it))), words);
}

/** Opens a view, and leaves it while its read is answered but not yet delivered. */
async function leaveWhileReading(page: Page, view: string, tool: string) {
  const isRead = (url: string) => url.includes(`/trpc/${tool}?`);
  let held: { route: Route; response: APIResponse } | undefined;
  await page.route(
    ({ href }) => isRead(href),
    async (route) => void (held = { route, response: await route.fetch() }),
    { times: 1 },
  );
  await page.getByRole("navigation").getByRole("link", { name: view }).click();
  await expect.poll(() => held !== undefined).toBe(true);
  await open(page, "Tools");
  return () =>
    Promise.all([
      page.waitForEvent("requestfinished", (request) => isRead(request.url())),
      held.route.fulfill({ response: held.response }),
    ]);
}

function addIde(porthole: Porthole, name: string) {
  const path = join(porthole.directory, name);
  writeFiles(path, intellijPlugin("core", ""));
  return porthole.call("arch_add_ide", { path });
}

test("a change that overtakes the read of a view that is not open is shown", async ({ page, porthole }) => {
  const hear = await listen(page);
  await page.goto("/tools");
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
  const deliver = await leaveWhileReading(page, "Views", "view_list");
  await porthole.call("view_save", { name: "latecomer", tiles: [] });
  await hear("view.changed");
  await deliver();

  await open(page, "Views");
  await expect(page.getByText("latecomer").first()).toBeVisible();
});

test("an IDE that is added while no view lists IDEs is shown, whatever changes after it", async ({
  page,
  porthole,
}) => {
  const hear = await listen(page);
  const card = page.getByRole("region", { name: "IDEs", exact: true });
  const { ide_id } = await addIde(porthole, "veteran");
  await page.goto("/processes");
  await expect(card).toContainText("veteran");
  await open(page, "Tools");
  await addIde(porthole, "latecomer");
  await hear("ide.changed", "latecomer", '"state":"ready"');
  await porthole.call("arch_refresh_ide", { ide_id });
  await hear("ide.changed", "veteran", '"revision":2');

  await open(page, "Processes");
  await expect(card).toContainText("latecomer");
});

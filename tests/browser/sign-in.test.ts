import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { button, expect, expectLines, runHeader, signIn, test } from "../support/browser";
import { upgradeStatus } from "../support/stream";
import { addLink } from "../support/team";

test("nothing that a dev server on another port receives lets it in, as the person or as a guest", async ({
  context,
  page,
  porthole,
}) => {
  const { process_id } = await porthole.run("echo private");
  const link = await addLink(porthole, { process_ids: [process_id] });
  await signIn(context, link.token);
  const devServer = createServer((_request, response) => response.end("dev server"));
  onTestFinished(() => void devServer.close());
  await once(devServer.listen(0, "127.0.0.1"), "listening");
  const visit = once(devServer, "request");
  await page.goto(`http://127.0.0.1:${(devServer.address() as AddressInfo).port}`);
  const [{ headers }] = await visit;
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  expect(headers.cookie).toContain("porthole_");

  const values = headers.cookie.split("; ").map((pair) => pair.split("=")[1]);
  const guesses = values.flatMap((value) => [
    { authorization: `Bearer ${value}` },
    { "porthole-key": value },
  ]);
  for (const guess of [{}, ...guesses]) {
    const replayed = { authorization: "", cookie: headers.cookie, origin: porthole.url, ...guess };
    for (const query of ["", `share=${link.share_id}`]) {
      expect([
        (await porthole.tryCall(`get_process?${query}`, { process_id }, replayed)).status,
        (await porthole.fetch(`/api/processes/${process_id}/output?${query}`, { headers: replayed })).status,
        await upgradeStatus(`${porthole.url}/stream?process=${process_id}&${query}`, replayed),
      ]).toEqual([401, 401, 401]);
    }
  }
});

test("a run's link opens signed in after a restart of the browser, and a second sign-in keeps the first", async ({
  browser,
  context,
  porthole,
}) => {
  const { process_id } = await porthole.run("echo kept");
  const { cookies, origins } = await context.storageState();
  const lasting = cookies.filter(({ expires }) => expires > 0);
  await using restarted = await browser.newContext({
    baseURL: porthole.url,
    storageState: { cookies: lasting, origins },
  });
  const tab = await restarted.newPage();
  await tab.goto(`/processes?id=${process_id}`);
  await expectLines(tab, ["kept"]);

  // The answer to the link has come, and its page has not yet stored the new key.
  await restarted.request.get(porthole.signInUrl);
  const downloading = tab.waitForEvent("download");
  await tab.getByRole("link", { name: "Download output" }).click();
  expect(await text(await (await downloading).createReadStream())).toBe("kept\n");
});

test("a stranger signs in with a token and lands on the page that was asked for", async ({
  context,
  page,
  porthole,
}) => {
  const id = await porthole.launch("echo private");
  await context.clearCookies();
  const calls: string[] = [];
  page.on("request", (request) => request.url().includes("/trpc") && calls.push(request.url()));

  const response = await page.goto(`/processes?id=${id}`);
  expect(response?.status()).toBe(401);
  await button(page, "Use a token").click();
  await page.getByLabel("Token").fill("wrong");
  await button(page, "Sign in").click();
  await expect(page.locator("main").getByRole("alert")).toContainText("unknown or revoked");
  expect(calls).toEqual([]);

  await page.getByLabel("Token").fill(porthole.token);
  await page.keyboard.press("Enter");
  await expect(runHeader(page)).toContainText("echo private");
  await expectLines(page, ["private"]);
});

test("after signing out, the used link says so and a token still works", async ({
  context,
  page,
  porthole,
}) => {
  await context.clearCookies();
  await page.goto(porthole.signInUrl);
  await expect(page).toHaveURL("/processes");
  await button(page, "Sign out").click();
  await expect(page).toHaveURL("/signin");

  await page.goto(porthole.signInUrl);
  await expect(
    page.getByText("This link has ended: it has been used, has expired or was revoked"),
  ).toBeVisible();
  await button(page, "Use a token").click();
  await page.getByLabel("Token").fill(porthole.token);
  await button(page, "Sign in").click();
  await expect(page).toHaveURL("/processes");
});

test("an open dashboard asks for a sign-in once its credential is revoked", async ({
  context,
  page,
  porthole,
}) => {
  const { token, token_id } = await porthole.call("token_create", { label: "laptop" });
  await context.clearCookies();
  await page.goto(`/login?token=${token}`);
  await expect(page.getByText("Connected")).toBeVisible();

  await porthole.call("token_revoke", { token_id });
  await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
});

test("an unknown page and an unknown run each offer a way back", async ({ page }) => {
  await page.goto("/nowhere");
  await page.getByRole("link", { name: "Go to Processes" }).click();
  await expect(page.getByText("No runs yet")).toBeVisible();

  await page.goto("/processes?id=nothing");
  await expect(page.getByText("There is no such run")).toBeVisible();
  await button(page, "Back to the list").click();
  await expect(page).toHaveURL("/processes");
});

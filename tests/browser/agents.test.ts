import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { join as joinWords } from "shlex";
import { expectPresentable } from "../support/appearance";
import { button, expect, signIn, testOnSharedServer as test } from "../support/browser";
import { newChat, scriptedAgent } from "../support/chats";
import { startModelServer } from "../support/model-server";
import { addPerson } from "../support/team";

const field = (page, label: string) => page.getByLabel(label, { exact: true });
const timeline = (page) => page.getByRole("region", { name: "Timeline" });

async function send(page, text: string) {
  await field(page, "Message").fill(text);
  await button(page, "Send").click();
}

test("an agent is set up, chatted with, and answered after its tab has gone", async ({
  context,
  page,
  porthole,
}) => {
  writeFileSync(join(porthole.project, "notes.md"), "");
  const { process_id } = await porthole.run("exit 7");
  await page.goto(`/processes?id=${process_id}`);
  await button(page, "Explain this failure").click();
  await button(page, "Engine: No engine").click();
  await page.getByRole("menuitem", { name: "Configure ACP…" }).click();
  await expect(page.getByRole("dialog")).toContainText("npm install -g @agentclientprotocol/codex-acp");
  await expect(page.getByRole("listitem").filter({ hasText: "Kimi Code" })).toContainText("Needs Node 24.15");
  await expectPresentable(page);
  await button(page, "Add a custom agent").click();
  await expect(field(page, "Display name")).toBeFocused();
  const { command, args } = scriptedAgent("resume");
  const values = {
    "Display name": "Scripted",
    Command: command,
    Arguments: joinWords(args),
    Environment: "KEY=s3cret",
  };
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
  await button(page, "Test connection").click();
  await expect(page.getByRole("dialog")).toContainText("Connected to scripted 1.0.");
  await button(page, "Save").click();
  await button(page, "Edit Scripted").click();
  await expect(field(page, "Environment")).toHaveValue("KEY=••••••");
  await button(page, "Save").click();
  await button(page, "Close").click();
  expect(porthole.read("config.yaml")).toMatch(/^acpAgents:\n {2}scripted:\n[^]*env: KEY=s3cret\n$/);

  await expect(page.getByText("Start a chat")).toBeVisible();
  await button(page, "Explain this failure").click();
  await expect(timeline(page)).toContainText(/You said:[^]*exit 7/);
  await button(page, "New chat").click();
  await expect(page.getByText("Start a chat")).toBeVisible();
  await send(page, "tour");
  await timeline(page).getByRole("button", { name: "Edit a.txt" }).click();
  await expect(timeline(page).getByRole("figure", { name: "/a.txt" })).toContainText("+1 −1");
  await field(page, "Model").selectOption("large");
  await expect(field(page, "Model")).toHaveValue("large");
  await field(page, "Message").pressSequentially("/re");
  await expect(page.getByRole("option", { name: "/review" })).toBeVisible();
  await field(page, "Message").fill("see @not");
  await page.getByRole("option", { name: "@notes.md" }).click();
  await field(page, "Message").press("Enter");
  await expect(timeline(page)).toContainText("You said: see @notes.md");

  const hostile =
    '<img src=x onerror=alert(1)> ![pixel](http://127.0.0.1:1/p.png) [click](javascript:alert(1))\n\n```js\nconst a = "b";\n```';
  await send(page, `say ${JSON.stringify(hostile)}`);
  await expect(timeline(page).locator(".hljs-keyword")).toHaveText("const");
  await expect(timeline(page)).toContainText("<img src=x onerror=alert(1)> [image: pixel] click");
  await expect(timeline(page).locator("img, a")).toHaveCount(0);

  await send(
    page,
    'terminal {"command": "echo $((6 * 7)) lines; until test -e go; do sleep 0.05; done; echo $((7 * 7))"}',
  );
  await expect(timeline(page).getByRole("figure").last()).toContainText("42 lines");
  writeFileSync(join(porthole.project, "go"), "");
  await expect(timeline(page).getByRole("figure").last()).toContainText(/Completed[^]*49/);

  await send(page, 'chunks {"count": 20, "delayMs": 50, "ask": true}');
  await expect(timeline(page)).toContainText("4 5 ");
  const address = page.url();
  await page.close();
  const phone = await context.newPage();
  await phone.goto(address);
  await expect(phone.getByRole("article")).toContainText("rm -r build");
  await expectPresentable(phone);
  await phone.setViewportSize({ width: 390, height: 800 });
  await expect(timeline(phone).getByText(/^1 2 3 /)).toHaveText(
    Array.from({ length: 20 }, (_, index) => index + 1).join(" "),
  );
  await phone.keyboard.press("Control+k");
  await phone.getByRole("dialog").getByRole("combobox").fill("allow_once");
  await expect(phone.getByText("Nothing matches.")).toBeVisible();
  await phone.keyboard.press("Escape");
  await button(phone, "allow_once").click();
  await expect(timeline(phone).getByText("my-allow_once")).toBeInViewport();

  await button(phone, "Agent health").click();
  await expect(phone.getByRole("figure", { name: "Protocol log" })).toContainText("session/prompt");
  await button(phone.getByRole("dialog"), "Restart").click();
  await expect(phone.getByRole("dialog")).toContainText("Not running");
});

test("a model explains a failed run, and a long chat opens at its end", async ({ page, porthole }) => {
  using model = await startModelServer();
  await page.goto("/agents");
  await page.getByRole("button", { name: /^Engine/ }).click();
  await page.getByRole("menuitem", { name: "Configure ACP…" }).click();
  await button(page, "Add a model").click();
  const values = {
    Name: "locla",
    "Context size": "32000",
    Model: "m",
    "API key": "dummy",
    "Base URL": model.url,
  };
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
  await button(page, "Test connection").click();
  await expect(page.getByRole("dialog")).toContainText("m answered.");
  await field(page, "Name").fill("lokal");
  await field(page, "Start new chats with it").check();
  await button(page, "Save").click();
  await button(page, "Edit lokal").click();
  await field(page, "Name").fill("local");
  await button(page, "Save").click();
  await expect(button(page, "Edit local")).toBeVisible();
  expect((await porthole.call("agent_get_config")).models).toMatchObject([
    { name: "local", context_size: 32_000, has_key: true },
  ]);

  const { process_id } = await porthole.run("echo 'no module' >&2; exit 4");
  model.replies.push({ text: "Install **the module**." });
  await page.goto(`/processes?id=${process_id}`);
  await button(page, "Explain this failure").click();
  await expect(timeline(page).locator("strong")).toHaveText("the module");
  await expect(timeline(page)).toContainText("no module");
  await button(page, "Rename").click();
  await field(page, "Title").fill("Module trouble");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await field(page, "Search the chats").fill("install **");
  await expect(page.getByRole("listbox", { name: "Chats" }).getByRole("option")).toHaveText([
    /Module trouble/,
  ]);
  await button(page, "Delete").click();
  await button(page, "Delete the chat").click();
  await expect(page.getByText("No chat has that")).toBeVisible();

  await porthole.call("agent_save_acp", { key: "long", ...scriptedAgent() });
  const chat = await newChat(porthole, "acp:long");
  await chat.send("items", 2000);
  await chat.until("idle");
  await page.goto(`/agents?chat=${chat.id}`);
  await expect(timeline(page).getByText("Read file 1998")).toBeInViewport();
  expect(await timeline(page).getByRole("button").count()).toBeLessThan(40);
  await timeline(page).press("Home");
  await expect(timeline(page).getByText("Read file 0")).toBeInViewport();
  await button(page, "Latest").click();
  await expect(timeline(page).getByText("Read file 1998")).toBeInViewport();
});

test("a chat is signed in to, stopped, survives a crash, switches engines and is shared", async ({
  page,
  browser,
  porthole,
}) => {
  mkdirSync(join(porthole.userHome, ".autodev"));
  writeFileSync(
    join(porthole.userHome, ".autodev", "config.yaml"),
    "acpAgents:\n  absent: {name: Absent, command: no-such-agent}\n",
  );
  await porthole.call("agent_save_acp", { key: "locked", ...scriptedAgent("locked"), name: "Locked" });
  const chat = await newChat(porthole, "acp:locked");
  await page.goto(`/agents?chat=${chat.id}`);
  await send(page, "hello");
  await button(page, "Use a key").click();
  await expect(button(page, "Use a key")).toBeHidden();
  await chat.until("idle");

  await send(page, 'stall {"obeys": true}');
  await expect(timeline(page)).toContainText("pids");
  await button(page, "Stop").click();
  await chat.until("idle");
  await send(page, "crash");
  await expect(timeline(page)).toContainText("out of cheese");
  await page.getByRole("switch", { name: "Auto-approve" }).click();
  await expect(page.getByRole("switch", { name: "Auto-approve" })).toBeChecked();
  await send(page, 'chunks {"count": 1, "ask": true}');
  await expect(timeline(page)).toContainText("my-allow_once");

  await button(page, "Engine: Locked").click();
  await page.getByRole("menuitem", { name: "Configure ACP…" }).click();
  await button(page, "Import").click();
  await expect(button(page, "Edit Absent")).toBeVisible();
  await button(page, "Close").click();
  await button(page, "Engine: Locked").click();
  await page.getByRole("menuitemradio", { name: /Absent/ }).click();
  await expect(timeline(page)).toContainText(/my-allow_once[^]*Absent/);
  await send(page, "anyone there?");
  await expect(timeline(page).getByRole("alert").last()).toContainText("no-such-agent");

  const { token } = await addPerson(porthole, "reader", "viewer");
  await using context = await browser.newContext({ baseURL: porthole.url });
  await signIn(context, token);
  const reader = await context.newPage();
  await reader.goto("/agents");
  await button(page, "Share with the team").click();
  await reader.getByRole("listbox", { name: "Chats" }).getByRole("option").click();
  await expect(timeline(reader)).toContainText("anyone there?");
  await expect(field(reader, "Message")).toHaveCount(0);
  await button(page, "Share with the team").click();
  await expect(reader.getByText("There is no such chat")).toBeVisible();
});

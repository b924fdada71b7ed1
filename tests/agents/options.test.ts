import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { sharedPorthole } from "../support/system";

const acpAgents = { plain: scriptedAgent(), load: scriptedAgent("load"), resume: scriptedAgent("resume") };
const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents }) });

test.each([
  ["plain", "acp.mode", { mode: "code" }],
  ["load", "acp.mode", { mode: "code" }],
  ["resume", "model", { model: "large" }],
])(
  "an option of the %s agent is in force again after it, or the server, has restarted",
  async (key, option_id, set) => {
    const chat = await newChat(porthole, `acp:${key}`);
    const [value] = Object.values(set);
    await chat.ask("inspect");
    await chat.call("agent_set_option", { option_id, value });
    await porthole.crash();
    await porthole.start();
    expect(await chat.ask("inspect")).toMatchObject(set);
    await chat.call("agent_restart");
    expect(await chat.ask("inspect")).toMatchObject(set);
    expect((await chat.timeline()).controls.options).toMatchObject([{ id: option_id, value }]);
  },
);

test("a prompt is not sent while the chat's mode cannot be put back", async () => {
  const chat = await newChat(porthole, "acp:plain");
  await chat.ask("inspect");
  await chat.call("agent_set_option", { option_id: "acp.mode", value: "code" });
  writeFileSync(join(chat.directory, "modes-renamed"), "");
  await chat.call("agent_restart");
  for (const text of ["first try", "second try"]) {
    await chat.send(text);
    expect((await chat.until("error")).items.at(-1).text).toMatch(/was not sent.*Mode: code/);
  }
  expect(readFileSync(join(chat.directory, "said"), "utf8")).not.toContain("try");

  await chat.call("agent_set_option", { option_id: "acp.mode", value: "edit" });
  expect(await chat.ask("inspect")).toMatchObject({ mode: "edit" });
});

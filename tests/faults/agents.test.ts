import { expect, test } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { startPorthole } from "../support/porthole";
import { eventually } from "../support/stacks";
import { isAlive } from "../support/system";

const acpAgents = {
  resume: scriptedAgent("resume", "load"),
  load: scriptedAgent("load"),
  mute: scriptedAgent("mute"),
};

test("a kill -9 of the server leaves no agent behind, and each chat resumes with nothing doubled", async () => {
  await using porthole = await startPorthole({ config: JSON.stringify({ acpAgents }) });
  const chats = { resume: await newChat(porthole, "acp:resume"), load: await newChat(porthole, "acp:load") };
  const pids = [];
  for (const chat of Object.values(chats)) {
    await chat.send("stall", { obeys: false });
    pids.push(...(await eventually(() => chat.report())).pids);
  }
  await porthole.crash();
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  await porthole.start();

  for (const [how, chat] of Object.entries(chats)) {
    expect((await chat.until("error")).items.at(-1).text).toContain("The server stopped");
    expect(await chat.ask("inspect")).toMatchObject({ how, sessionId: "s1", prompt: { length: 1 } });
    expect((await chat.timeline()).items.map(({ kind }) => kind)).toEqual([
      "user",
      "agent",
      "error",
      "user",
      "agent",
    ]);
  }
  const { pid } = await chats.load.call("agent_get_health");
  await porthole.stop();
  expect(isAlive(pid)).toBe(false);
});

test("an agent that never answers is ended with its stderr, and an idle one is stopped and resumed", async () => {
  const agents = { start_timeout_seconds: 4, idle_minutes: 0.01 };
  await using porthole = await startPorthole({ config: JSON.stringify({ acpAgents, agents }) });
  const [mute, idle] = [await newChat(porthole, "acp:mute"), await newChat(porthole, "acp:resume")];
  await mute.send("hello");
  const { pid } = await idle.ask("inspect");
  expect((await mute.until("error")).items[1]).toMatchObject({
    text: expect.stringContaining("did not answer session/new within 4 s"),
    output: "Open the link to log in.\n",
  });
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect((await idle.ask("inspect")).how).toBe("resume");
});

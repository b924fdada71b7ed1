import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { startReceiver } from "../support/receiver";
import { addAgent } from "../support/team";

test("a crash reaches a webhook with a link and no command, and what is no crash does not", async () => {
  await using receiver = await startReceiver();
  const args = ["--public-url", "https://box.example.com"];
  await using porthole = await startPorthole({ config: receiver.config(), args });
  const agent = await addAgent(porthole, "bot");

  await porthole.run("true");
  await porthole.call("kill_process", { process_id: await porthole.launch("sleep 300") });
  await agent.call("launch_process", { command: "false", wait_for_completion: true });
  const { process_id, end_time } = await porthole.call("get_process", {
    process_id: (await porthole.run("echo hunter2; exit 3")).process_id,
  });
  await agent.call("launch_process", { command: "kill -KILL $$", name: "api" });

  await receiver.alert("api");
  expect(receiver.alerts).toEqual([
    {
      id: expect.any(String),
      type: "crash",
      time: end_time,
      title: `Run ${process_id.slice(0, 8)} crashed with exit code 3`,
      url: `https://box.example.com/processes?id=${process_id}`,
      process_id,
    },
    expect.objectContaining({ type: "crash", title: "api was ended by SIGKILL" }),
  ]);
});

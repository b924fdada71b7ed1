import { type Answer, ask, type Secrets } from "../../support/homes";
import type { Porthole } from "../../support/porthole";

/** Reads all that the home holds, and keeps each call with its answer. */
export async function questionsAbout(porthole: Porthole, secrets: Secrets): Promise<Answer[]> {
  const answers: Answer[] = [];
  const note = async (tool: string, input: object = {}, as?: keyof Secrets) => {
    const output = await ask(porthole, secrets, { tool, input, as });
    answers.push({ tool, input, as, output });
    return output;
  };

  for (const { process_id } of (await note("list_processes", { include_terminated: true })).processes) {
    await note("read_process_output", { process_id });
    await note("read_process_history", { process_id });
    await note("get_process_metrics", { process_id });
  }
  await note("search_process_output", { query: "hello world" });
  for (const { stack_id } of (await note("stack_list")).stacks)
    await note("stack_list_runs", { stack_id, service: "web" });
  for (const { chat_id } of (await note("agent_list_chats")).chats) {
    const { items, queue } = await note("agent_get_timeline", { chat_id });
    for (const { changes, images = [] } of [...items, ...queue]) {
      if (changes) await note("agent_get_changes", { chat_id, turn: changes.turn });
      for (const { image_id } of images) await note("agent_get_image", { chat_id, image_id });
    }
  }
  for (const as of ["operator", "viewer", "agent", "share"] as const) await note("whoami", {}, as);
  await note("share_get", {}, "share");
  // An address has the server's port, which is another each time.
  const { previews } = await porthole.call("preview_list");
  const kept = previews.map(({ url: _url, ...preview }: { url: string }) => preview);
  answers.push({ tool: "preview_list", input: {}, output: { previews: kept } });
  await note("token_list", { all: true });
  for (const tool of [
    "user_list",
    "view_list",
    "share_list",
    "exec_get_settings",
    "mount_list",
    "agent_get_config",
    "alert_list",
    "alert_list_devices",
    "alert_list_webhooks",
  ])
    await note(tool);

  // From a cursor, since every later use of the home adds entries in front.
  const [newest] = (await porthole.call("audit_list")).entries;
  await note("audit_list", { cursor: String(newest.entry_id + 1), limit: 1000 });
  return answers;
}

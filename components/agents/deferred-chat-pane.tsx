import { deferred } from "../ui/deferred";
import { LoadingState } from "../ui/states";

// Markdown and its highlighter are large.
export const ChatPane = deferred(
  async () => (await import("./chat-pane")).ChatPane,
  <LoadingState label="Loading the chat…" />,
);

import type { Dispatcher } from "../../../kernel/dispatcher";
import { toPortholeError } from "../../../kernel/errors";
import type { SocketRoute } from "../../../kernel/points";
import type { Tool } from "../../../kernel/tool";
import { validate } from "../../../kernel/validate";
import type { Processes } from "../processes";
import { processResource } from "../schemas";
import { Audience } from "./audience";
import { FrameSender } from "./frame-sender";
import { streamQuery } from "./frames";
import { Input } from "./input";
import { watchLateness } from "./lateness";
import { Rooms } from "./rooms";
import { Viewer } from "./viewer";

/** `/stream`. Typing and resizing take the same rights as `writeTool`. */
export function streamRoute(processes: Processes, dispatcher: Dispatcher, writeTool: Tool): SocketRoute {
  const rooms = new Rooms();
  return {
    path: "/stream",
    compressible: true,
    async accept({ request, url, context }) {
      const query = validate(streamQuery, Object.fromEntries(url.searchParams), "query for /stream");
      dispatcher.authorise(context.caller, { role: "viewer" }, processResource(query.process));
      const run = await processes.get(query.process);
      run.logFrom(query.offset ?? 0);

      const { caller, door } = context;
      const activity = { action: "stream_input", door, caller, details: { process_id: run.id } };
      const admit = (): Promise<void> =>
        dispatcher.admit(writeTool, { process_id: run.id }, context).catch((error: unknown) => {
          dispatcher.reportRefusal(toPortholeError(error), activity);
          throw error;
        });
      const onFirstInput = (): void => dispatcher.report({ ...activity, outcome: "ok" });

      return (socket) => {
        const audience = Audience.join(run, () => processes.screen(run, "ansi"));
        socket.once("close", () => audience.leave());
        const frames = new FrameSender(socket);
        const viewer = new Viewer(frames, run, query, audience, context.signal);
        const presence = rooms.enter(
          run.id,
          caller,
          query.presence ? { tell: (frame) => frames.tell(frame) } : {},
        );
        socket.once("close", () => presence.leave());

        const isReader = query.reader && caller.credential_id === run.state.label.credentialId;
        const input = new Input({
          socket,
          processes,
          run,
          viewer,
          frames,
          presence,
          admit,
          onFirstInput,
          isDelayed: watchLateness(socket, request.socket),
          onAcknowledged(offset) {
            viewer.acknowledge(offset);
            if (isReader) void processes.consume(run, offset);
          },
        });
        socket.on("message", (data, isBinary) => input.receive(data as Buffer, isBinary));
        return viewer.follow();
      };
    },
  };
}

import type { RawData } from "ws";
import type { Engine } from "../../../kernel/engine";
import { PortholeError, toPortholeError } from "../../../kernel/errors";
import type { SocketRoute } from "../../../kernel/points";
import type { Tool } from "../../../kernel/tool";
import { validate } from "../../../kernel/validate";
import type { Processes } from "../processes";
import { processResource } from "../schemas";
import { Audience } from "./audience";
import { type ClientFrame, clientFrame, streamQuery } from "./frames";
import { Rooms } from "./rooms";
import { Viewer } from "./viewer";

// Past this, a client that sends faster than the runner takes it is left to wait.
const MAX_FRAMES_IN_FLIGHT = 16;

/** `/stream`. Typing and resizing take the same rights as `writeTool`. */
export function streamRoute(processes: Processes, engine: Engine, writeTool: Tool): SocketRoute {
  const rooms = new Rooms();
  return {
    path: "/stream",
    async accept({ url, context }) {
      const query = validate(streamQuery, Object.fromEntries(url.searchParams), "query for /stream");
      engine.authorise(context.caller, { role: "viewer" }, processResource(query.process));
      const run = await processes.get(query.process);
      run.logFrom(query.offset ?? 0);

      let admission: Promise<void> | undefined;
      const { caller, door } = context;
      const activity = { action: "stream_input", door, caller, details: { process_id: run.id } };
      const admit = (): Promise<void> =>
        engine.admit(writeTool, { process_id: run.id }, context).catch((error: unknown) => {
          engine.reportRefusal(toPortholeError(error), activity);
          throw error;
        });
      let hasTyped = false;

      return (socket) => {
        const audience = Audience.join(run, () => processes.screen(run, "ansi"));
        socket.once("close", () => audience.leave());
        const viewer = new Viewer(socket, run, query, audience, context);
        const presence = rooms.enter(
          run.id,
          caller,
          query.presence ? { tell: (frame) => viewer.tell(frame) } : {},
        );
        socket.once("close", () => presence.leave());

        const act = async (data: Buffer, isBinary: boolean): Promise<void> => {
          const frame = isBinary ? undefined : parseFrame(data);
          if (frame?.type === "ack") return viewer.acknowledge(frame.offset);
          await (admission ??= admit());
          if (frame?.type === "keyboard") return presence.act(frame);
          if (run.state.terminal && !run.state.end) presence.useKeyboard();
          if (frame) return processes.resize(run, frame);
          if (!hasTyped) engine.report({ ...activity, outcome: "ok" });
          hasTyped = true;
          viewer.noteInput(data);
          const { error_message: refusal } = await processes.write(run, data, false);
          if (refusal) throw new PortholeError("conflict", refusal);
        };

        let inFlight = 0;
        socket.on("message", (data: RawData, isBinary: boolean) => {
          inFlight += 1;
          if (inFlight > MAX_FRAMES_IN_FLIGHT) socket.pause();
          void act(data as Buffer, isBinary)
            .catch((error: unknown) => viewer.refuse(toPortholeError(error)))
            .finally(() => {
              inFlight -= 1;
              if (inFlight === 0) socket.resume();
            });
        });
        return viewer.follow();
      };
    },
  };
}

function parseFrame(data: Buffer): ClientFrame {
  let json: unknown;
  try {
    json = JSON.parse(data.toString());
  } catch {
    throw new PortholeError("invalid_input", "A text frame must be JSON. Send input as a binary frame.");
  }
  return validate(clientFrame, json, "frame");
}

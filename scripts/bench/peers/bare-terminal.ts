import { spawn } from "node-pty";
import { TERMINAL_SIZE, type WebTerminalPeer } from "./web-terminal";

/** No server, socket or log: the benchmark reads the terminal itself, through node-pty. */
export const bareTerminal: WebTerminalPeer = {
  name: "bare",
  start: async (_bench, command) => ({
    name: "a bare reader",
    pids: [process.pid],
    async open(onOutput) {
      const terminal = spawn("bash", ["-c", command], { ...TERMINAL_SIZE, encoding: null });
      // With no encoding it hands over bytes, whatever its types say.
      terminal.onData((bytes) => onOutput(bytes as unknown as Buffer));
      return { type: (keys) => terminal.write(keys), close: async () => terminal.kill("SIGKILL") };
    },
  }),
};

import { deferred } from "../ui/deferred";
import { LoadingState } from "../ui/states";
import { loadTerminalFont } from "./font";

export const OutputPane = deferred(
  async () => (await Promise.all([import("./output-pane"), loadTerminalFont()]))[0].OutputPane,
  <LoadingState label="Loading the terminal…" />,
);

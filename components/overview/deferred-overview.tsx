import { deferred } from "../ui/deferred";
import { LoadingState } from "../ui/states";

export const Overview = deferred(
  async () => (await import("./overview")).Overview,
  <LoadingState label="Loading the overview…" />,
);

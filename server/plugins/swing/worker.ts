import { serveJobs } from "../../kernel/bounded-thread";
import type { Reading } from "./components";
import { ATTRIBUTE_NAMES, Outline } from "./outline";
import { compile } from "./xpath/compile";

export interface XpathJob {
  xpath: string;
  reading: Reading;
}

/** Gives ids in document order. An attribute or a text that is selected stands for its component. */
serveJobs(({ xpath, reading }: XpathJob): string[] => {
  const { root, components } = new Outline(reading);
  const nodes = compile(
    xpath,
    ATTRIBUTE_NAMES,
  )(root).map((node) => (node.names ? node : (node.parent ?? root)));
  return [...new Set(nodes.flatMap((node) => components.get(node)?.id ?? []))];
});

import type { Command } from "commander";
import type { Client } from "./client";
import { defineCommand, parseCount } from "./command";
import { connect } from "./connect";
import { RUN_ARGUMENT } from "./find-run";
import { followServices } from "./follow-services";
import { type LogSource, sourcesHere, sourcesNamed } from "./log-sources";
import { nextRun } from "./next-run";
import { asPlainText } from "./print";
import { notify } from "./printer";
import { type LogsFlags, type RunShower, showAlone, showMerged, TAIL_BYTES } from "./run-logs";

export function logsCommand(): Command {
  return defineCommand("logs", "Print one run's output as it is, or merge the lines of several.", [
    ["logs web", "all that it has printed: stdout to stdout, and stderr to stderr"],
    ["logs -f -n 20 web", "the last 20 lines, and what follows"],
    ["logs api worker", "both, in order of time"],
    ["logs -f", "this directory's stack, and the project's other processes"],
  ])
    .argument("[process...]", RUN_ARGUMENT)
    .option("-f, --follow", "keep printing, across restarts, until it has ended for good")
    .option("-n, --lines <count>", "start with only the last lines, as plain text", parseCount(0, TAIL_BYTES))
    .action(async (words: string[], flags: LogsFlags, command: Command) => {
      const client = connect(command);
      const sources = await (words.length > 0 ? sourcesNamed(client, words) : sourcesHere(client));
      const isAlone = words.length === 1 && sources.length === 1;
      const shower = isAlone ? showAlone(client, flags) : await showMerged(client, sources, flags);
      if (isAlone && !sources[0]?.processId) notify(asPlainText(`${words.join("")} has not run yet`));

      const started = sources.map((source) => {
        const { processId } = source;
        return { ...source, shown: processId ? shower.showFirst({ ...source, processId }) : undefined };
      });
      if (flags.follow) await followAll(client, started, shower, words.length === 0);
      else await Promise.all(started.flatMap(({ shown }) => shown ?? []));
    });
}

async function followAll(
  client: Client,
  sources: (LogSource & { shown?: Promise<void> })[],
  shower: RunShower,
  takesAll: boolean,
): Promise<void> {
  const show = (name: string, processId: string): Promise<void> => shower.showLater(name, processId);
  const plainRuns = sources
    .filter(({ stackId }) => !stackId)
    .map(async ({ name, processId, shown }) => {
      await shown;
      for (let last = processId; last && (last = await nextRun(client, last));) await show(name, last);
    });
  const stacks = Array.from(new Set(sources.flatMap(({ stackId }) => stackId ?? [])), (id) => {
    const showing = new Map(sources.filter(({ stackId }) => stackId === id).map((one) => [one.name, one]));
    return followServices(client, id, { showing, takesAll, show });
  });
  await Promise.all([...plainRuns, ...stacks]);
}

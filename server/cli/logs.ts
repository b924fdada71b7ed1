import type { Command } from "commander";
import { LEVELS } from "../../shared/log-records";
import type { Client } from "./client";
import { collect, defineCommand, parseCount } from "./command";
import { connect } from "./connect";
import { RUN_ARGUMENT } from "./find-run";
import { followServices } from "./follow-services";
import { type LogSource, sourcesHere, sourcesNamed } from "./log-sources";
import { nextRun } from "./next-run";
import { asPlainText } from "./print";
import { notify } from "./printer";
import { parseLevel, parseTime, type RecordFlags, wantsRecords } from "./record-flags";
import { showRecords } from "./record-logs";
import { type LogsFlags, type RunShower, showAlone, showMerged, TAIL_BYTES } from "./run-logs";

export function logsCommand(): Command {
  return defineCommand("logs", "Print one run's output as it is, or merge the lines of several.", [
    ["logs web", "all that it has printed: stdout to stdout, and stderr to stderr"],
    ["logs -f -n 20 web", "the last 20 lines, and what follows"],
    ["logs api worker", "both, in order of time"],
    ["logs --level warn", "only warnings and errors, each with its stack trace"],
    ["logs api --where req.id=7 --json", "the records that have that field, as lines of JSON"],
    ["logs -f", "this directory's stack, and the project's other processes"],
  ])
    .argument("[process...]", RUN_ARGUMENT)
    .option("-f, --follow", "keep printing, across restarts, until it has ended for good")
    .option(
      "-n, --lines <count>",
      "start with only the last lines as plain text, or the last records",
      parseCount(0, TAIL_BYTES),
    )
    .option("--level <level>", `only records at this level or above: ${LEVELS.join(", ")}`, parseLevel)
    .option("--text <text>", "only records with this in their message or a field's value, in any case")
    .option("--where <field=value>", "only records with this field; may be repeated", collect)
    .option("--since <time>", "only records since then: 15m, 2h, 1d, or a date and time", parseTime)
    .option("--until <time>", "only records until then", parseTime)
    .option("--json", "print each record as a line of JSON")
    .action(async (words: string[], flags: LogsFlags & RecordFlags, command: Command) => {
      const client = connect(command);
      const sources = await (words.length > 0 ? sourcesNamed(client, words) : sourcesHere(client));
      const isAlone = words.length === 1 && sources.length === 1;
      const showSeveral = wantsRecords(flags) ? showRecords : showMerged;
      const shower =
        isAlone && !wantsRecords(flags)
          ? showAlone(client, flags)
          : await showSeveral(client, sources, flags);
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

/** The way in which `porthole logs` shows runs as records. */
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { compareRecords, type Level, leavesOf } from "../../shared/log-records";
import { isAlive } from "../../shared/run-filter";
import { unlessOutage } from "../client/failures";
import type { LogRecord } from "../plugins/logs/schemas";
import type { Client } from "./client";
import type { LogSource } from "./log-sources";
import { asPlainText, coloured, type Tone } from "./print";
import { type News, RecordFeed } from "./record-feed";
import type { RecordFlags } from "./record-flags";
import type { LogsFlags, RunShower } from "./run-logs";

const POLL_MS = 300;
const TONES: Partial<Record<Level, Tone>> = {
  trace: "dim",
  debug: "dim",
  warn: "yellow",
  error: "red",
  fatal: "red",
};
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export async function showRecords(
  client: Client,
  sources: LogSource[],
  flags: LogsFlags & RecordFlags,
): Promise<RunShower> {
  const nameWidth = sources.length > 1 ? Math.max(...sources.map(({ name }) => name.length)) : 0;
  const print = async (name: string, { record, before }: News): Promise<void> => {
    const prefix = nameWidth > 0 ? `${asPlainText(name).padEnd(nameWidth)} | ` : "";
    const hasMoreLines = before !== undefined && record.message.startsWith(`${before}\n`);
    const lines = hasMoreLines
      ? plainLines(record.message.slice(before.length + 1).split("\n"))
      : prefix + describe(record);
    const text = flags.json ? JSON.stringify(record) : lines;
    if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
  };

  const follow = async (feed: RecordFeed): Promise<void> => {
    const step = async (): Promise<boolean> => {
      const mayGrow = isAlive(await client.call("get_process", { process_id: feed.processId }));
      await feed.read(mayGrow);
      for (const news of feed.waiting.splice(0)) await print(feed.name, news);
      return mayGrow || feed.hasMore;
    };
    for (let goesOn; (goesOn = await step().catch(unlessOutage)) !== false;)
      if (!goesOn || !feed.hasMore) await setTimeout(POLL_MS);
  };

  const feeds = sources.flatMap(({ name, processId }) =>
    processId ? new RecordFeed(client, name, processId, flags) : [],
  );
  for (const feed of feeds) if (flags.lines !== undefined) await feed.skipToLast(flags.lines);
  for await (const { feed, news } of inOrder(feeds, flags.follow)) await print(feed.name, news);
  return {
    async showFirst({ processId }) {
      const feed = feeds.find((one) => one.processId === processId);
      if (feed && flags.follow) await follow(feed);
    },
    showLater: (name, processId) => follow(new RecordFeed(client, name, processId, flags)),
  };
}

/** All that the runs have printed so far. */
async function* inOrder(
  feeds: RecordFeed[],
  mayGrow = false,
): AsyncGenerator<{ feed: RecordFeed; news: News }> {
  for (;;) {
    for (const feed of feeds) if (feed.waiting.length === 0 && feed.hasMore) await feed.read(mayGrow);
    const [next] = feeds
      .flatMap((feed) => feed.waiting.slice(0, 1).map((news) => ({ feed, news })))
      .toSorted((one, other) => compareRecords(one.news.record, other.news.record));
    if (!next) return;
    next.feed.waiting.shift();
    yield next;
  }
}

/** Fields follow the first line of the message. One that has several lines, such as a trace, goes below it. */
function describe({ time, level, message, fields = {} }: LogRecord): string {
  const [firstLine = "", ...rest] = message.split("\n");
  const leaves = leavesOf(fields).filter(
    ([path, value]) => !firstLine.includes(`${path}=`) || value.includes("\n"),
  );
  const short = leaves
    .filter(([, value]) => !value.includes("\n"))
    .map(([path, value]) => ` ${path}=${value}`);
  const long = leaves.flatMap(([path, value]) =>
    value.includes("\n") ? `  ${path}: ${value}`.split("\n") : [],
  );
  const start = `${coloured(CLOCK.format(time), "dim")} ${coloured((level ?? "").toUpperCase().padEnd(5), level && TONES[level])}`;
  const head = `${start} ${asPlainText(firstLine)}${coloured(asPlainText(short.join("")), "dim")}`;
  return rest.length + long.length > 0 ? `${head}\n${plainLines([...rest, ...long])}` : head;
}

function plainLines(lines: string[]): string {
  return lines.map((line) => asPlainText(line.replaceAll("\t", "    "))).join("\n");
}

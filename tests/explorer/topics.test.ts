import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { descriptor, intellijPlugin, writeFiles, zipOf } from "../support/ides";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

const TOPIC = "Lcom/intellij/util/messages/Topic";

/** A class with one static field. Real compilers' classes are searched in tests/interop. */
function classWithTopic(name: string, listener: string) {
  const shorts = (...values: number[]) => Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
  const texts = [name, "TOPIC", `${TOPIC};`, "Signature", `${TOPIC}<L${listener};>;`];
  return Buffer.concat([
    shorts(0xcafe, 0xbabe, 0, 61, texts.length + 2),
    ...texts.flatMap((text) => [Buffer.of(1), shorts(text.length), Buffer.from(text)]),
    Buffer.of(7),
    shorts(1, 0x21, 6, 0, 0),
    shorts(1, 0x19, 2, 3, 1, 4, 0, 2, 5),
  ]);
}

async function add(path: string) {
  const { ide_id } = await porthole.call("arch_add_ide", { path });
  return (tool: string, input = {}) => porthole.call(tool, { ide_id, ...input });
}

const idsOf = ({ topics }: { topics: { id: string }[] }) => topics.map(({ id }) => id);

test("topics are found in the jars and classes of an install, and the counts agree", async () => {
  const install = writeFiles(join(porthole.directory, "install"), {
    "product-info.json": "{}",
    "lib/product.jar": await zipOf({
      "META-INF/plugin.xml": descriptor("<id>com.intellij</id>"),
      "a/Core.class": classWithTopic("a/Core", "a/CoreListener"),
    }),
  });
  writeFiles(join(install, "plugins"), {
    ...intellijPlugin("git", "", {
      "classes/git/Loose.class": classWithTopic("git/Loose", "git/Pushes"),
      "lib/modules/git.jar": await zipOf({ "git/Packed.class": classWithTopic("git/Packed", "git/Pulls") }),
    }),
  });
  const ask = await add(install);
  expect((await ask("events_list_topics")).total).toBe(0);
  expect(idsOf(await ask("events_list_topics", { include_bundled: true, listener_contains: "pu" }))).toEqual([
    "git.Loose.TOPIC",
    "git.Packed.TOPIC",
  ]);
  const one = { provided_by_plugin: "com.intellij", declaring_class_contains: "core" };
  expect((await ask("events_list_topics", one)).topics).toMatchObject([
    {
      declaring_class_name: "a.Core",
      listener_class_name: "a.CoreListener",
      provided_by_plugin_id: "com.intellij",
    },
  ]);
  expect((await ask("arch_list_plugins")).plugins.map(({ topics_count }) => topics_count)).toEqual([1, 2]);

  writeFiles(install, { "plugins/git/classes/git/New.class": classWithTopic("git/New", "git/News") });
  const counts = async () => {
    const { plugin, topics } = await ask("arch_get_plugin_details", { plugin_id: "git" });
    return [plugin.topics_count, topics.length];
  };
  await expect.poll(counts, { timeout: 15_000 }).toEqual([3, 3]);
});

test("what cannot be searched is a warning, and a link is not followed", async () => {
  const outside = writeFiles(join(porthole.directory, "outside"), {
    "Far.class": classWithTopic("Far", "L"),
  });
  const whole = classWithTopic("Whole", "L");
  const folder = writeFiles(join(porthole.directory, "broken"), {
    ...intellijPlugin("rough", "", {
      "classes/Cut.class": whole.subarray(0, -4),
      "classes/Whole.class": whole,
      "lib/junk.jar": "not a zip",
    }),
    "packed.zip": await zipOf(intellijPlugin("packed")),
  });
  symlinkSync(outside, join(folder, "rough", "classes", "link"));
  const found = await (await add(folder))("events_list_topics");
  expect(idsOf(found)).toEqual(["Whole.TOPIC"]);
  expect(found.warnings).toEqual([
    expect.stringMatching(/^packed: .*Unpack it/),
    "rough: classes is not read in full: a class file is damaged.",
    expect.stringMatching(/^rough: junk.jar is not read in full/),
  ]);
  expect(await porthole.call("events_list_topics", { ide_id: "porthole" })).toEqual({
    topics: [],
    total: 0,
    warnings: ["Only IntelliJ's plugins declare topics."],
  });
});

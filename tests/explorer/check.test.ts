import { describe, expect, test } from "vitest";
import { buildConflict } from "../../server/plugins/intellij/versions";
import { descriptor, type Files, intellijPlugin, writeFiles, zipOf } from "../support/ides";
import { sharedPorthole } from "../support/system";
import { addFiles } from "./support";

const porthole = sharedPorthole();

describe("a range of builds", () => {
  test.each([
    ["242.20.5", "242", "242.*"],
    ["242.20.5", "242.20.5", "242.20.5"],
    ["242.20.5", "241.*", "242.20.*"],
    ["242.20.5", "IU-242.3", "PY-243"],
    ["242.20.5", "SNAPSHOT", "__BUILD_NUMBER__"],
    ["242.20.5", "@since@", undefined],
    ["IC-242.SNAPSHOT", "242.900", "242.*"],
    ["", "999", "1"],
  ])("admits %s from %s to %s", (build, since_build, until_build) => {
    expect(buildConflict({ since_build, until_build }, build)).toBeUndefined();
  });

  test.each([
    ["242.20.5", "243", undefined, "243 or later"],
    ["242.20.5", "242.100", undefined, "242.100 or later"],
    ["242.20.5", "242.*", undefined, "242.* or later"],
    ["242.20", "242.20.0", undefined, "242.20.0 or later"],
    ["242.20.5", undefined, "241.*", "up to 241.*"],
    ["242.20.5", undefined, "242", "up to 242,"],
    ["242.20.5", undefined, "242.20", "up to 242.20,"],
    ["242.20.5", undefined, "2024", "up to 2024,"],
    ["242.SNAPSHOT", undefined, "242.99999", "up to 242.99999"],
    ["242.20.5", undefined, "242.x", "not a build number"],
  ])("refuses %s from %s to %s", (build, since_build, until_build, reason) => {
    expect(buildConflict({ since_build, until_build }, build)).toContain(reason);
  });
});

/** An install of build 242.20, with a user's plugins. */
async function install(name: string, mine: Files, files: Files = {}) {
  writeFiles(`${porthole.userHome}/.local/share/JetBrains/${name}`, mine);
  return addFiles(porthole, {
    "product-info.json": JSON.stringify({
      buildNumber: "242.20",
      dataDirectoryName: name,
      modules: ["os.linux"],
      bundledPlugins: ["shipped"],
    }),
    "lib/app.jar": await zipOf({
      "META-INF/plugin.xml": descriptor(`<id>com.intellij</id><module value="modules.python"/>`),
    }),
    ...files,
  });
}

const plugins = (bodies: Record<string, string>): Files =>
  Object.assign({}, ...Object.entries(bodies).map(([id, body]) => intellijPlugin(id, body)));
const bundled = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`plugins/${name}`, text]));
const contentModule = (name: string, body: string) =>
  `<content><module name="${name}"><![CDATA[<idea-plugin>${body}</idea-plugin>]]></module></content>`;
const needsPlugin = (id: string) => `<dependencies><plugin id="${id}"/></dependencies>`;
const needsModule = (name: string) => `<dependencies><module name="${name}"/></dependencies>`;
const OLD = `<idea-version until-build="241.*"/>`;

async function problemsOf(ide): Promise<string[]> {
  const { problems } = await ide.call("arch_check");
  return problems.map((row) => [row.plugin_id, row.kind, row.related_plugin_id].join(" ").trim());
}

test("a plugin for other builds is reported, with all that requires it", async () => {
  const ide = await install(
    "Builds",
    plugins({
      old: `${OLD}<module value="old.alias"/>`,
      strict: `<idea-version until-build="243.*" strict-until-build="241.*"/>`,
      future: `<idea-version since-build="243"/>`,
      open: `<idea-version since-build="" until-build=""/>`,
      child: `<depends>old.alias</depends>`,
      grandchild: needsPlugin("child"),
      tolerant: `<depends optional="true">old</depends>${contentModule("tolerant.old", needsPlugin("old"))}`,
      user: needsModule("tolerant.old"),
      spared: `<depends>shipped</depends>`,
      exposed: `<depends>copied</depends>`,
    }),
    bundled(plugins({ shipped: OLD, copied: OLD })),
  );
  expect(await problemsOf(ide)).toEqual([
    "child disabled_dependency old",
    "grandchild disabled_dependency child",
    "user disabled_dependency tolerant",
    "future incompatible_plugin",
    "old incompatible_plugin",
    "strict incompatible_plugin",
    "copied incompatible_plugin",
    "exposed incompatible_plugin copied",
  ]);
});

test("idea.properties may name another build, or turn the check off", async () => {
  const withProperty = async (name: string, line: string) =>
    problemsOf(await install(name, plugins({ old: OLD }), { "bin/idea.properties": line }));
  expect(await withProperty("Ignoring", "idea.ignore.plugin.compatibility=true")).toEqual([]);
  expect(await withProperty("Pretending", "idea.plugins.compatible.build=IU-241.1")).toEqual([]);
});

test("of two copies, the one that suits the build is taken, though it is older", async () => {
  const ide = await install("Copies", {
    "a/META-INF/plugin.xml": descriptor(`<id>x</id><version>2</version><idea-version since-build="243"/>`),
    "b/META-INF/plugin.xml": descriptor(`<id>x</id><version>1</version>`),
  });
  expect((await ide.details("x")).plugin.version).toBe("1");
});

test("incompatible-with finds an id, an alias or a module, unless that does not load", async () => {
  const against = (name: string) => `<incompatible-with>${name}</incompatible-with>`;
  const ide = await install(
    "Rivals",
    plugins({
      host: contentModule("host.module", ""),
      old: OLD,
      a: against("modules.python"),
      b: against("host.module"),
      c: against("os.linux"),
      d: `<depends>a</depends>`,
      e: `${against("old")}${against("absent")}${against("e.alias")}<module value="e.alias"/>`,
    }),
  );
  expect(await problemsOf(ide)).toEqual([
    "d disabled_dependency a",
    "old incompatible_plugin",
    "a incompatible_plugin com.intellij",
    "b incompatible_plugin host",
    "c incompatible_plugin",
  ]);
});

test("every optional part that would be lost is named", async () => {
  const optional = (id: string, file: string) =>
    `<depends optional="true" config-file="${file}">${id}</depends>`;
  const ide = await addFiles(porthole, {
    ...plugins({
      git: "",
      svn: "",
      github: "<depends>git</depends>",
      addon: contentModule("addon.git", needsModule("tool.git")),
      strict: needsModule("tool.git"),
    }),
    ...intellijPlugin(
      "tool",
      `${optional("git", "git.xml")}${optional("git", "git2.xml")}${optional("github", "hub.xml")}
      ${optional("svn", "svn.xml")}<depends optional="true">strict</depends>
      ${contentModule("tool.ui", needsModule("tool.git"))}${contentModule("tool.git", needsPlugin("git"))}`,
      {
        "META-INF/git.xml": descriptor(optional("svn", "both.xml")),
        ...Object.fromEntries(
          ["git2", "hub", "svn", "both"].map((name) => [`META-INF/${name}.xml`, descriptor("")]),
        ),
      },
    ),
  });
  const { problems, degraded } = await ide.call("arch_check", { without_plugin_id: "git" });
  expect(problems.map(({ message }) => message)).toEqual([
    "github would not load, since it requires git.",
    "strict would not load, since it requires tool.",
  ]);
  expect(degraded.map(({ message }) => message).toSorted()).toEqual([
    "addon would lose addon.git, which needs tool.git.",
    "tool would lose META-INF/both.xml, which needs git.",
    "tool would lose META-INF/git.xml, which needs git.",
    "tool would lose META-INF/git2.xml, which needs git.",
    "tool would lose META-INF/hub.xml, which needs github.",
    "tool would lose the part that uses strict.",
    "tool would lose tool.git, which needs git.",
    "tool would lose tool.ui, which needs tool.git.",
  ]);
});

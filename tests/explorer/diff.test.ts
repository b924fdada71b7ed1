import { describe, expect, test } from "vitest";
import { diffIdes } from "../../server/plugins/explorer/diff";
import { IdeIndex } from "../../server/plugins/explorer/ide-index";
import { intellijPlugin } from "../support/ides";
import { sharedPorthole } from "../support/system";
import { addFiles } from "./support";

const porthole = sharedPorthole();

/** Each change on a line: the field, and for a list its member and what differs in that. */
function linesOf({ plugins }): string[] {
  const values = ({ field, from, to }) => `${field} ${from ?? "-"}>${to ?? "-"}`;
  return plugins.changed
    .flatMap(({ changes }) => changes)
    .flatMap(
      (change) =>
        change.members?.map(({ change: kind, name, changes = [] }) =>
          [change.field, kind, name, ...changes.map(values)].join(" "),
        ) ?? values(change),
    );
}

const extensions = (body: string) => `<extensions defaultExtensionNs="com.intellij">${body}</extensions>`;
const listener = (attributes: string) =>
  `<projectListeners><listener class="L" topic="T" ${attributes}/></projectListeners>`;

const CASES: [before: string, after: string, lines: string[]][] = [
  [`<actions><action id="A"/><group id="G"/></actions>`, "", ["actions removed A", "actions removed G"]],
  [
    extensions(`<w id="Log" anchor="left" icon="i"/>`),
    extensions(`<w id="Log" anchor="top" secondary="true"/>`),
    ["extensions changed Log anchor left>top icon i>- secondary ->true"],
  ],
  [
    extensions(`<w implementation="A" language="C"/><w implementation="A" language="Go" order="last"/>`),
    extensions(`<w implementation="A" language="Go"/><w implementation="B" language="C"/>`),
    ["extensions removed A", "extensions added B", "extensions changed A order last>-"],
  ],
  [
    extensions(`<key key="a" value="1"/><key key="b" value="1"/>`),
    extensions(`<key key="b" value="2"/><key key="a" value="2"/>`),
    ["extensions changed key=b value 1>2", "extensions changed key=a value 1>2"],
  ],
  [extensions(`<w id="A"/><w id="A"/>`), extensions(`<w id="A"/>`), ["extensions removed A"]],
  [extensions(`<w id="A" a="1" b="2"/><w id="B"/>`), extensions(`<w id="B"/>\n<w b="2" a="1" id="A"/>`), []],
  [
    extensions(`<projectService serviceImplementation="S"/>`),
    extensions(`<projectService serviceImplementation="S" preload="true"/>`),
    ["extensions changed S preload ->true", "services changed S preload FALSE>TRUE"],
  ],
  [
    extensions(`<w id="A"><tag>x</tag><tag>y</tag><option on="1"/></w><w id="B"><name>x</name></w>`),
    extensions(`<w id="A"><tag>x</tag><tag>z</tag><option on="2"/></w><w id="B"><name>y</name></w>`),
    [
      `extensions changed A content <tag>y</tag><option on="1"/>><tag>z</tag><option on="2"/>`,
      "extensions changed B name x>y",
    ],
  ],
  [extensions(`<w><o a="1" b="2"/></w>`), extensions(`<w>\n  <o b="2" a="1"></o>\n</w>`), []],
  [
    `<actions><group id="G"><action id="A" class="X"><keyboard-shortcut key="F1"/></action></group></actions>`,
    `<actions><group id="G"><action id="A" class="Y"/></group></actions>`,
    [`actions changed A class X>Y content <keyboard-shortcut key="F1"/>>-`],
  ],
  [listener(""), listener(`os="mac"`), ["listeners changed L on T os ->mac"]],
  [`<dependencies><module name="m"/></dependencies>`, "", ["module_dependencies removed m"]],
  [
    `<module value="a"/>`,
    `<incompatible-with>a</incompatible-with>`,
    ["aliases removed a", "incompatible_with added a"],
  ],
  [`<idea-version until-build="1"/>`, `<vendor>V</vendor>`, ["vendor ->V", "until_build 1>-"]],
];

/** Two IDEs, with a plugin for each pair of bodies. */
async function compare(pairs: [string, string, ...unknown[]][], input = {}) {
  const add = (side: 0 | 1) =>
    addFiles(
      porthole,
      Object.assign({}, ...pairs.map((pair, place) => intellijPlugin(`p${place}`, pair[side]))),
    );
  const [ide, other] = [await add(0), await add(1)];
  return ide.call("arch_diff", { other_ide_id: other.ide_id, ...input });
}

test("each kind of difference is seen, and its members are named", async () => {
  const { plugins } = await compare(CASES);
  for (const [place, [before, , lines]] of CASES.entries()) {
    const changed = plugins.changed.filter(({ id }) => id === `p${place}`);
    expect.soft(linesOf({ plugins: { changed } }), before).toEqual(lines);
  }
});

test("members_limit bounds the members, and not their count", async () => {
  const both = extensions(`<w id="A" instance="a.A"/><w id="B"/>`);
  const { plugins } = await compare([[both, ""]], { members_limit: 1 });
  expect(plugins.changed[0].changes).toEqual([
    {
      field: "extensions",
      from: expect.stringMatching(/^2 \(/),
      to: "0",
      members: [
        { change: "removed", name: "A", extension_point_name: "com.intellij.w", effective_class: "a.A" },
      ],
      members_total: 2,
    },
  ]);
});

describe("an install against its running IDE", () => {
  const extension = (point: string, name?: string, effective_class?: string, additional_attributes = {}) => ({
    extension_point_name: point,
    name,
    effective_class,
    additional_attributes,
  });
  const point = (name: string, area = "application") => ({
    name,
    kind: "INTERFACE",
    is_dynamic: false,
    area,
  });
  const side = async (counts, plugin) => ({
    info: { kind: "intellij", counts },
    index: await IdeIndex.build({
      warnings: [],
      plugins: [{ id: "p", name: "p", dependencies: [], points: [point("w")], warnings: [], ...plugin }],
    }),
  });
  const declared = () =>
    side("declared", {
      state: "declared",
      dependencies: [{ plugin_id: "q", kind: "plugin", optional: true }],
      points: [point("w"), point("ofModule", "module")],
      actions: ["Git.Push", "org.acme.PullAction"],
      listeners: [{ topic_class: "T", listener_class: "L", area: "project" }],
      extensions: [
        extension("w", "Log", "LogFactory", { id: "Log", anchor: "left" }),
        extension("w", "Mac", "MacFactory", { os: "mac" }),
        extension("w", undefined, "First", { instance: "First", handlerClass: "Second" }),
        extension("w", undefined, "Bean"),
        extension("ofModule", undefined, "M"),
        extension("com.intellij.applicationService", undefined, "S"),
      ],
    });
  const running = (loaded, actions = ["Git.Push", "PullAction"]) =>
    side("loaded", { state: "active", version: "242.1", actions, extensions: loaded });
  const known = () => [
    extension("w"),
    extension("w", undefined, "LogFactory", { anchor: "LEFT", canClose: "false" }),
    extension("w", undefined, "Second"),
  ];

  test("shows no difference in what the running one does not know", async () => {
    const all = await running([...known(), extension("w", "Mac")]);
    const none = { added: [], removed: [], changed: [] };
    expect(diffIdes(await declared(), all)).toEqual({ plugins: none, extension_points: none });
    expect(diffIdes(all, await declared())).toEqual({ plugins: none, extension_points: none });
  });

  test("names what did not load, and what code registered", async () => {
    const loaded = [
      ...known().slice(1),
      extension("w", undefined, "Bean"),
      extension("w", undefined, "InCode"),
    ];
    expect(linesOf(diffIdes(await declared(), await running(loaded, ["Hg.Push", "PullAction"])))).toEqual([
      "extensions removed Mac",
      "extensions added InCode",
      "actions removed Git.Push",
      "actions added Hg.Push",
    ]);
  });
});

import { rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium";
import { extensionFiles, PRODUCT_NAMES, startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";
import { startPorthole } from "../support/porthole";

/**
 * Like many real servers, it starts late, clears a file's problems before it checks it, and checks every file again
 * when one changes. It finds each `need NAME` that has no `def NAME` in any file, and it cannot search.
 */
const TOY_SERVER = `
const problems = vscode.languages.createDiagnosticCollection("toy");
const toys = () => vscode.workspace.textDocuments.filter(({ languageId }) => languageId === "toy");
const check = () => {
  const all = toys().map((toy) => toy.getText()).join("\\n");
  for (const toy of toys()) {
    const missing = [...toy.getText().matchAll(/need (\\w+)/g)].filter(([, name]) => !all.includes("def " + name));
    problems.set(toy.uri, missing.map(([, name]) => new vscode.Diagnostic(new vscode.Range(0, 0, 0, 1), name)));
  }
};
const onChange = (document) => {
  if (document.languageId !== "toy") return;
  problems.set(document.uri, []);
  setTimeout(check, 300);
};
setTimeout(() => {
  toys().forEach(onChange);
  vscode.workspace.onDidOpenTextDocument(onChange);
  vscode.workspace.onDidChangeTextDocument(({ document }) => onChange(document));
  vscode.languages.registerDocumentSymbolProvider("toy", { provideDocumentSymbols: ({ uri }) =>
    [new vscode.SymbolInformation("zebra", 11, "", new vscode.Location(uri, new vscode.Position(0, 0)))] });
}, 2000);`;

const user = (path: string) =>
  `import { core } from "${path}/core/index";\nexport const total: string = core();\n`;

const WORKSPACE = {
  "a.toy": "need tea",
  "b.toy": "def milk",
  "core/tsconfig.json": "{}",
  "core/index.ts": "export function core() {\n  return 1;\n}\n",
  "app/tsconfig.json": '{\n  // No tests.\n  "include": ["src/**/*"], "exclude": ["**/*.test.ts"],\n}',
  "app/src/app.test.ts": user("../.."),
  "app/src/app.ts": user("../.."),
  "app/src/build/plan.ts": user("../../.."),
  "app/dist/app.js": user("../.."),
  "app/tools/seed.ts": user("../.."),
  "build/tsconfig.json": "{}",
  "build/bundle.ts": user(".."),
  ".storybook/main.ts": user(".."),
  "web/tsconfig.json":
    '{"files": [], "references": [{"path": "tsconfig.app.json"}, {"path": "tsconfig.node.json"}]}',
  "web/tsconfig.app.json": '{"include": ["src"]}',
  "web/tsconfig.node.json": '{"include": ["vite.config.ts"]}',
  "web/src/page.ts": user("../.."),
  "web/vite.config.ts": user(".."),
};

describe.each(PRODUCT_NAMES)("%s", (product) => {
  let porthole: Awaited<ReturnType<typeof startPorthole>>;
  let browser: Awaited<ReturnType<typeof launchChromium>>;

  const write = (files: Record<string, string>) => writeFiles(porthole.project, files);
  const filesOf = (places: { path: string }[]) => [
    ...new Set(places.map(({ path }) => relative(porthole.project, path))),
  ];
  const messagesIn = async (path?: string) => {
    const { problems, warnings } = await porthole.call("code_get_problems", { path });
    expect(warnings).toEqual([]);
    return problems.map(({ message }) => message);
  };

  beforeAll(async () => {
    porthole = await startPorthole();
    browser = await launchChromium();
    const editor = await startEditor(porthole, product, {
      extensions: extensionFiles("toy", TOY_SERVER, {
        activationEvents: ["onLanguage:toy"],
        contributes: { languages: [{ id: "toy", extensions: [".toy"] }] },
      }),
    });
    await editor.attach();
    await editor.openWindow(browser, write(WORKSPACE));
  }, 240_000);

  afterAll(async () => {
    await browser?.close();
    await porthole?.[Symbol.asyncDispose]();
  });

  test("a folder's scripts are checked although none is open", async () => {
    const { problems, ready } = await porthole.call("code_get_problems", { path: "web/src" });
    expect({ files: filesOf(problems), ready }).toEqual({ files: ["web/src/page.ts"], ready: true });
  });

  test("a folder that is named like build output is checked if it is source", async () => {
    const { problems } = await porthole.call("code_get_problems", { path: "app/src" });
    expect(filesOf(problems)).toContain("app/src/build/plan.ts");
  });

  test("porthole call asks about the directory that it runs in", async () => {
    const call = ["call", "code_get_structure", '{"path": "index.ts"}'];
    const { stdout } = await porthole.cli(call, { cwd: join(porthole.project, "core") });
    expect(JSON.parse(stdout).symbols).toMatchObject([{ name: "core" }]);
  });

  test("usages are found in every project, and in the scripts that a tsconfig.json leaves out", async () => {
    const { locations } = await porthole.call("code_find_usages", {
      path: "core/index.ts",
      line: 1,
      column: 17,
    });
    expect(filesOf(locations)).toEqual(
      Object.keys(WORKSPACE)
        .filter((path) => path.endsWith(".ts"))
        .toSorted(),
    );
  });

  test("a server's late reports are waited for, also those that another file's change causes", async () => {
    expect(await messagesIn("a.toy")).toEqual(["tea"]);
    write({ "a.toy": "need milk need sugar" });
    expect(await messagesIn("b.toy")).toEqual([]);
    expect(await messagesIn("a.toy")).toEqual(["sugar"]);
    write({ "b.toy": "def sugar" });
    expect(await messagesIn("a.toy")).toEqual(["milk"]);
  });

  test("a search that the server does not offer is not taken for an empty one", async () => {
    expect(await porthole.call("code_find_usages", { path: "b.toy", line: 1, column: 5 })).toMatchObject({
      ready: false,
      warnings: [expect.stringContaining("does not find usages")],
    });
    expect(await porthole.call("code_find_symbol", { query: "sugar" })).toMatchObject({
      ready: false,
      warnings: [expect.stringContaining("does not search for symbols")],
    });
  });

  test.for([
    ["a folder of the workspace", "real", "inner", "inner/k.ts"],
    ["a folder outside", "../away", "outer", "outer/k.ts"],
    ["a file outside", "../lone/k.ts", "lone.ts", "lone.ts"],
  ])("an error behind a link to %s goes when it is mended", async ([, target, link, asked]) => {
    const file = target.endsWith(".ts") ? target : `${target}/k.ts`;
    write({ [file]: 'export const k: number = "";' });
    symlinkSync(target, join(porthole.project, link));
    expect(await messagesIn(asked)).toHaveLength(1);
    write({ [file]: "export const k: number = 1;" });
    expect(await messagesIn(asked)).toEqual([]);
  });

  test("a deleted file has no problems", async () => {
    expect(await messagesIn()).toContain("milk");
    rmSync(join(porthole.project, "a.toy"));
    expect(await messagesIn()).not.toContain("milk");
  });

  test("more files are asked about at once than the editor keeps", async () => {
    const paths = Array.from({ length: 100 }, (_, index) => `core/many/${index}.ts`);
    write(Object.fromEntries(paths.map((path) => [path, "export const wrong: string = 1;"])));
    for (const messages of await Promise.all(paths.map(messagesIn))) expect(messages).toHaveLength(1);
    expect(await porthole.call("code_get_problems", { path: "core/many", limit: 0 })).toMatchObject({
      ready: false,
      warnings: [expect.stringContaining("too many to check")],
    });
  });

  test("of many scripts outside any project, those that now have the name are searched", async () => {
    const users = async () => {
      const found = await porthole.call("code_find_usages", { path: "core/index.ts", line: 1, column: 17 });
      expect(found.warnings).toEqual([]);
      return filesOf(found.locations);
    };
    const paths = Array.from({ length: 40 }, (_, index) => `loose/${index}.ts`);
    write(Object.fromEntries(paths.map((path) => [path, "export const score = 1;"])));
    expect(await users()).toContain("app/tools/seed.ts");
    write(Object.fromEntries(paths.slice(20, 32).map((path) => [path, user("..")])));
    expect(await users()).toEqual(expect.arrayContaining(paths.slice(20, 32)));
  });
});

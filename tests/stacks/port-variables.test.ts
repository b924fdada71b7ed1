import { expect, test } from "vitest";
import { pm2Format } from "../../server/plugins/stacks/formats/pm2/format";
import { procfileFormat } from "../../server/plugins/stacks/formats/procfile";
import { stackLoader } from "../support/load-stack";

const load = stackLoader([procfileFormat, pm2Format]);
const namesIn = (files: Record<string, string>) =>
  load(files).ports.flatMap(({ name, usual }) => (usual ? [] : name));
const naming = (port: string) => JSON.stringify({ scripts: { dev: `serve $PORTHOLE_PORT_${port}` } });

test.each<[string, Record<string, string>]>([
  ["cd apps/web && npm run dev", {}],
  ["cd apps; cd web; npm run dev", {}],
  ["npm --prefix apps/web run dev", {}],
  ["sh -c 'yarn --cwd=apps/web dev'", {}],
  ["npm run web", { "package.json": '{"scripts": {"web": "cd apps/web && npm run dev"}}' }],
  ["npm run dev -w @shop/web", { "package.json": '{"workspaces": ["apps/*"]}' }],
  ["pnpm --filter web dev", { "package.json": "{}", "pnpm-workspace.yaml": "packages: [apps/**]" }],
])("`%s` gets the port that the package's script names", (command, more) => {
  const packages = { "apps/web/package.json": naming("WEB"), "unused/package.json": naming("NO") };
  expect(namesIn({ Procfile: `web: ${command}`, ...packages, ...more })).toEqual(["WEB"]);
});

test("a port that .env names is given to a pm2 file that does not load it", () => {
  const file = JSON.stringify({ apps: [{ script: "app.js" }] });
  expect(namesIn({ "ecosystem.config.json": file, "app.js": "", ".env": "DB=${PORTHOLE_PORT_DB}" })).toEqual([
    "DB",
  ]);
});

test("a name with a hyphen gets a warning, and a default does not", () => {
  expect(load({ Procfile: "web: a ${PORTHOLE_PORT_WEB-API} ${PORTHOLE_PORT_WEB-UI}" }).warnings).toEqual([
    expect.stringContaining(
      "only A to Z, a to z, digits and _, so a longer name is read as PORTHOLE_PORT_WEB.",
    ),
  ]);
  const Procfile = "web: a ${PORTHOLE_PORT_WEB-3000} ${PORTHOLE_PORT_WEB:-x} ${PORTHOLE_PORT_WEB}-a";
  expect(load({ Procfile }).warnings).toEqual([]);
});

/** Imports run one way. docs/architecture.md gives the reasons. */
const VALUES = { dependencyTypesNot: ["type-only"] };

/** A folder of the server may import from itself, from `allowed`, from shared/, and from packages. */
const layer = (name, allowed) => ({
  name: `${name}-layer`,
  severity: "error",
  from: { path: `^server/${name}/` },
  to: { path: "^(server|app|components)/", pathNot: `^server/(${[name, ...allowed].join("|")})/` },
});

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    layer("kernel", []),
    layer("output", []),
    layer("system", []),
    layer("runner", ["output", "system"]),
    layer("store", ["kernel"]),
    layer("access", ["kernel", "store"]),
    layer("gateway", ["kernel", "store", "access"]),
    {
      name: "client-takes-only-types-of-features",
      severity: "error",
      from: { path: "^server/client/" },
      to: { path: "^server/", pathNot: "^server/(client|kernel|output)/", ...VALUES },
    },
    {
      name: "runner-is-met-at-its-protocol-and-client",
      severity: "error",
      from: { pathNot: "^server/runner/" },
      to: { path: "^server/runner/", pathNot: "^server/runner/(protocol|client)\\.ts$" },
    },
    {
      name: "plugins-meet-at-plugin-ts",
      severity: "error",
      from: { path: "^server/plugins/([^/]+)/" },
      to: { path: "^server/plugins/[^/]+/", pathNot: ["^server/plugins/$1/", "/plugin\\.ts$"] },
    },
    {
      name: "plugins-know-no-door",
      severity: "error",
      from: { path: "^server/plugins/" },
      to: { path: "^server/(gateway|cli|client)/|^server/(main|router)\\.ts" },
    },
    {
      name: "browser-takes-only-types",
      severity: "error",
      from: { path: "^(app|components)/" },
      to: { path: "^server/", ...VALUES },
    },
    {
      name: "companion-is-met-at-its-protocol",
      severity: "error",
      from: { path: "^(server|app|components)/" },
      to: { path: "^companion/", pathNot: "^companion/protocol/" },
    },
    {
      name: "companion-takes-no-feature",
      severity: "error",
      from: { path: "^companion/" },
      to: { path: "^(server/(plugins|gateway|access|store)|app|components)/", ...VALUES },
    },
    {
      name: "shared-runs-on-both-sides",
      severity: "error",
      from: { path: "^shared/" },
      to: { pathNot: ["^shared/", "node_modules/dotenv/"] },
    },
    {
      name: "server-knows-no-dashboard",
      severity: "error",
      from: { path: "^server/" },
      to: { path: "^(app|components)/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules|^server/store/generated/" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};

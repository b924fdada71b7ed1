/** How each real agent is kept offline and pointed at a scripted model, and what its tools are called. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Reply } from "../support/model-server";

type Call = NonNullable<Reply["calls"]>[number];

export interface RealAgent {
  name: string;
  /** From node_modules. */
  command: string[];
  /** By their paths from its home. */
  files(modelUrl: string): Record<string, string>;
  variables(modelUrl: string): Record<string, string>;
  write(path: string, content: string): Call;
  run(command: string): Call;
  /** For the trusting mode, if `run` would be refused there. */
  runTrusted?(command: string): Call;
  /** A call of a tool of Porthole's MCP server. */
  mcp(tool: string): Call;
  /** The mode in which it runs a command without asking. */
  trustingMode: { option_id: string; value: string };
  /** Of a command that has printed something. */
  reportsExitCode: boolean;
}

const quietSettings = (more: object) =>
  JSON.stringify({
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    ...more,
  });
const writeFile = (file_path: string, content: string) => ({
  name: "write_file",
  input: { file_path, content },
});
// Once it is allowed, such a command runs outside Codex's sandbox, which not every machine can make.
const codexCommand = (cmd: string) => ({
  name: "exec_command",
  input: {
    cmd,
    login: false,
    yield_time_ms: 30_000,
    sandbox_permissions: "require_escalated",
    justification: "A test.",
  },
});
// The package's install script, which is not run, would choose among these.
const OPENCODE_BUILD = `opencode-${process.platform}-${process.arch === "x64" ? "x64-baseline" : process.arch}`;

export const REAL_AGENTS: RealAgent[] = [
  {
    name: "gemini",
    command: [".bin/gemini", "--acp"],
    files: () => ({
      ".gemini/settings.json": quietSettings({
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { name: "gemini-2.5-flash" },
      }),
    }),
    variables: (url) => ({
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    write: writeFile,
    run: (command) => ({ name: "run_shell_command", input: { command } }),
    mcp: (tool) => ({ name: `mcp_porthole_${tool}`, input: {} }),
    trustingMode: { option_id: "acp.mode", value: "yolo" },
    reportsExitCode: false,
  },
  {
    name: "qwen",
    command: [".bin/qwen", "--acp"],
    files: () => ({
      ".qwen/settings.json": quietSettings({
        security: { auth: { selectedType: "openai" } },
        tools: { approvalMode: "default" },
        memory: { enableManagedAutoMemory: false },
      }),
    }),
    variables: (url) => ({ OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "scripted" }),
    write: writeFile,
    run: (command) => ({ name: "run_shell_command", input: { command, is_background: false } }),
    mcp: (tool) => ({ name: `mcp__porthole__${tool}`, input: {} }),
    trustingMode: { option_id: "mode", value: "yolo" },
    reportsExitCode: true,
  },
  {
    name: "codex",
    command: [".bin/codex-acp"],
    files: (url) => ({
      ".codex/config.toml": `
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        web_search = "disabled"
        analytics.enabled = false
        feedback.enabled = false
        otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
        features = { apps = false, plugins = false, remote_plugin = false, api_key_model_discovery = false, daemon_auto_start = false }
        model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses" }`,
    }),
    // In its default mode, a model answers the requests for permission.
    variables: () => ({ SCRIPTED_KEY: "dummy", NO_BROWSER: "1", INITIAL_AGENT_MODE: "read-only" }),
    write: (path, content) =>
      codexCommand(
        `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEND`,
      ),
    run: codexCommand,
    runTrusted: (cmd) => ({ name: "exec_command", input: { cmd, login: false, yield_time_ms: 30_000 } }),
    mcp: (name) => ({ namespace: "mcp__porthole", name, input: {} }),
    trustingMode: { option_id: "mode", value: "agent-full-access" },
    reportsExitCode: true,
  },
  {
    name: "opencode",
    command: [`${OPENCODE_BUILD}/bin/opencode`, "acp"],
    files: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        autoupdate: false,
        share: "disabled",
        lsp: false,
        formatter: false,
        permission: { edit: "ask", bash: "ask" },
        agent: { trusted: { mode: "primary", permission: { bash: "allow" } } },
        default_agent: "build",
        model: "scripted/small",
        enabled_providers: ["scripted"],
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { small: {} },
          },
        },
      }),
    }),
    variables: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_PURE: "1",
      // It installs its plugin library in the background, and has no setting against that.
      npm_config_offline: "true",
    }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    run: (command) => ({ name: "bash", input: { command, description: "A test." } }),
    mcp: (tool) => ({ name: `porthole_${tool}`, input: {} }),
    trustingMode: { option_id: "mode", value: "trusted" },
    reportsExitCode: true,
  },
];

/** Fills an empty home, and gives the settings that start the agent there. */
export function setUpAgent(agent: RealAgent, home: string, modelUrl: string) {
  for (const [path, content] of Object.entries(agent.files(modelUrl))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const [program, ...rest] = agent.command;
  const clean = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    ...agent.variables(modelUrl),
  };
  const words = [
    ...Object.entries(clean).map((entry) => entry.join("=")),
    join(import.meta.dirname, "node_modules", program),
    ...rest,
  ];
  // `env -i` gives it nothing of this machine's environment. The tag lets Porthole find its whole tree.
  const args = ["-c", 'exec env -i "PORTHOLE_PROCESS_ID=$PORTHOLE_PROCESS_ID" "$@"', "sh", ...words];
  return { command: "sh", args };
}

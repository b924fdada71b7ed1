export interface Preset {
  key: string;
  name: string;
  command: string;
  args: string[];
  install: string;
  /** The oldest Node that it runs on, where that is newer than Porthole's. */
  node?: string;
}

export const PRESETS: Preset[] = [
  {
    key: "codex",
    name: "Codex",
    command: "codex-acp",
    args: [],
    install: "npm install -g @agentclientprotocol/codex-acp",
  },
  {
    key: "kimi",
    name: "Kimi Code",
    command: "kimi",
    args: ["acp"],
    install: "npm install -g @moonshot-ai/kimi-code",
    node: "24.15",
  },
  {
    key: "gemini",
    name: "Gemini CLI",
    command: "gemini",
    args: ["--acp"],
    install: "npm install -g @google/gemini-cli",
  },
  {
    key: "claude",
    name: "Claude Code",
    command: "claude-agent-acp",
    args: [],
    install: "npm install -g @agentclientprotocol/claude-agent-acp",
    node: "22",
  },
  {
    key: "copilot",
    name: "GitHub Copilot",
    command: "copilot",
    args: ["--acp"],
    install: "npm install -g @github/copilot",
    node: "22",
  },
  {
    key: "opencode",
    name: "OpenCode",
    command: "opencode",
    args: ["acp"],
    install: "npm install -g opencode-ai",
  },
  {
    key: "qwen",
    name: "Qwen Code",
    command: "qwen",
    args: ["--acp"],
    install: "npm install -g @qwen-code/qwen-code",
    node: "22",
  },
  { key: "goose", name: "goose", command: "goose", args: ["acp"], install: "brew install block-goose-cli" },
];

/** Each provider's usual address. The last has none. */
export const PROVIDER_URLS = new Map([
  ["openai", "https://api.openai.com/v1"],
  ["anthropic", "https://api.anthropic.com/v1"],
  ["google", "https://generativelanguage.googleapis.com/v1beta"],
  ["deepseek", "https://api.deepseek.com/v1"],
  ["ollama", "http://127.0.0.1:11434/v1"],
  ["openrouter", "https://openrouter.ai/api/v1"],
  ["glm", "https://open.bigmodel.cn/api/paas/v4"],
  ["qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1"],
  ["kimi", "https://api.moonshot.cn/v1"],
  ["minimax", "https://api.minimaxi.com/v1"],
  ["custom-openai-base", ""],
]);

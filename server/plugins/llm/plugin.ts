import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import {
  agentSettings,
  agentsPlugin,
  type Engine,
  EngineError,
  engineSourcesPoint,
  type ModelSettings,
  PROVIDER_URLS,
} from "../agents/plugin";
import type { Services } from "../services";

export const llmPlugin: Plugin<Services> = {
  id: "porthole.llm",
  name: "Built-in engine",
  version: VERSION,
  description: "Lets a language model use Porthole's tools and edit files.",
  dependsOn: [agentsPlugin.id],
  activate({ services: { config }, dispatcher, contribute }) {
    const maxSteps = (): number => config.of(agentSettings).agents.max_steps;
    const engines = (): Engine[] =>
      config.of(agentSettings).configs.map((settings) => ({
        id: `llm:${settings.name}`,
        name: settings.name,
        isDefault: settings.name === config.of(agentSettings).active,
        problem: problemOf(settings),
        settings,
        open: async (host) => {
          requireUsable(settings);
          // The SDK is loaded at first use.
          return new (await import("./session")).LlmSession({ settings, dispatcher, maxSteps }, host);
        },
        test: (signal) => testSettings(settings, signal),
      }));
    contribute(engineSourcesPoint, { kind: "llm", engines, testSettings });
  },
};

async function testSettings(settings: ModelSettings, signal: AbortSignal): Promise<string> {
  requireUsable(settings);
  return (await import("./test-model")).testModel(settings, signal);
}

function requireUsable(settings: ModelSettings): void {
  const problem = problemOf(settings);
  if (problem) throw new EngineError(problem);
}

function problemOf({ name, provider, baseUrl }: ModelSettings): string | undefined {
  const usualUrl = PROVIDER_URLS.get(provider);
  if (usualUrl === undefined)
    return `The provider "${provider}" is not known. There are ${[...PROVIDER_URLS.keys()].join(", ")}.`;
  return baseUrl || usualUrl ? undefined : `${name} needs a base URL.`;
}

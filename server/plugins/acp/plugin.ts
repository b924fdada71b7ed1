import { homedir } from "node:os";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { isMissingProgram } from "../../system/find-program";
import {
  type AcpAgentSettings,
  agentSettings,
  agentsPlugin,
  type Engine,
  ENGINES_CHANGED,
  engineSourcesPoint,
} from "../agents/plugin";
import { loginEnvironmentIn, overInherited, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { endAgentOf, notFound } from "./agent-process";

export const acpPlugin: Plugin<Services> = {
  id: "porthole.acp",
  name: "ACP agents",
  version: VERSION,
  description: "Runs coding agents that speak the Agent Client Protocol.",
  dependsOn: [agentsPlugin.id, processesPlugin.id],
  async activate(context) {
    const { services } = context;
    const processes = context.use(processesPlugin);
    await context.use(agentsPlugin).cleanUpWith(endAgentOf);

    // The list of engines cannot wait for a shell, so it goes by the latest answer.
    let profile: Record<string, string> = {};
    const askProfile = async (): Promise<void> => {
      if (Object.keys(services.config.of(agentSettings).acpAgents).length === 0) return;
      const { variables } = await loginEnvironmentIn(homedir());
      const hasMoved = variables.PATH !== profile.PATH;
      profile = variables;
      if (hasMoved) context.publish(ENGINES_CHANGED);
    };
    const engines = (): Engine[] => {
      const { acpAgents, activeAcpAgent } = services.config.of(agentSettings);
      const toolsets = context.dispatcher.toolsets();
      void askProfile();
      return Object.entries(acpAgents).map(([key, settings]) => {
        const setup = { name: settings.name ?? key, settings, services, toolsets, processes };
        const isMissing = isMissingProgram(settings.command, overInherited(profile, settings.env).PATH);
        return {
          id: `acp:${key}`,
          name: setup.name,
          isDefault: key === activeAcpAgent,
          problem: isMissing ? notFound({ program: settings.command, directory: "/" }) : undefined,
          settings,
          // The SDK is loaded at first use.
          open: async (host) => new (await import("./session")).AcpSession(setup, host),
          test: async (signal) => (await import("./test-agent")).testAgent(setup, signal),
        };
      });
    };
    void askProfile();
    context.contribute(engineSourcesPoint, {
      kind: "acp",
      engines,
      testSettings: async (settings: AcpAgentSettings, signal) =>
        (await import("./test-agent")).testAgent(
          { name: settings.name ?? settings.command, settings, services },
          signal,
        ),
    });
  },
};

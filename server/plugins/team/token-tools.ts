import { z } from "zod";
import { CALLER_KINDS, type Caller, ROLES } from "../../kernel/caller";
import type { Dispatcher } from "../../kernel/dispatcher";
import { PortholeError } from "../../kernel/errors";
import { defineTool } from "../../kernel/tool";
import { realAsFarAsItExists } from "../../system/paths";
import type { Services } from "../services";

const MAX_TOKENS_EACH = 200;
const forPeople = { toolset: "team", role: "viewer", peopleOnly: true, localOnly: true } as const;

export function tokenTools({ credentials, users, loginCodes }: Services, dispatcher: Dispatcher) {
  const requireSelfOrAdmin = (caller: Caller, userId: string): void => {
    if (userId !== caller.user_id) dispatcher.authorise(caller, { role: "admin" });
  };

  return {
    whoami: defineTool({
      name: "whoami",
      description: "Say who the caller is, and which project its calls default to.",
      toolset: "team",
      effect: "read",
      role: "viewer",
      withinScope: true,
      input: z.strictObject({
        include_tools: z.boolean().default(false).describe("Also name the tools that the caller may use."),
      }),
      output: z.object({
        user_id: z.string(),
        name: z.string(),
        role: z.enum(ROLES),
        kind: z.enum(CALLER_KINDS),
        project: z.string().describe("Empty for a share link."),
        real_project: z.string().optional().describe("With its links resolved, if that differs."),
        tools: z.array(z.string()).optional(),
      }),
      run: ({ include_tools }, { caller, project }) => ({
        user_id: caller.user_id,
        name: caller.name,
        role: caller.role,
        kind: caller.kind,
        project: caller.scope ? "" : project,
        real_project: realProjectFor(caller, project),
        tools: include_tools ? dispatcher.describeTools(caller).map(({ name }) => name) : undefined,
      }),
    }),

    token_create: defineTool({
      ...forPeople,
      name: "token_create",
      description: "Create a named API token. It is shown this once, and only its hash is kept.",
      effect: "write",
      additive: true,
      input: z.strictObject({
        user_id: z.string().max(64).optional().describe("Whose token it is. By default the caller's."),
        label: z.string().trim().min(1).max(100).describe("An agent's runs are shown under this name."),
        agent: z.boolean().default(false).describe("For an agent: never more than an operator."),
      }),
      output: z.object({ token_id: z.string(), token: z.string() }),
      subject: async ({ user_id }) => ({
        person: (await users.list()).find(({ id }) => id === user_id)?.name,
      }),
      async run({ user_id, label, agent }, { caller }) {
        requireSelfOrAdmin(caller, user_id ?? caller.user_id);
        const { id: userId } = await users.getLocal(user_id ?? caller.user_id);
        if (credentials.list("token").filter(({ user }) => user.id === userId).length >= MAX_TOKENS_EACH)
          throw new PortholeError(
            "too_large",
            `A person may have ${MAX_TOKENS_EACH} tokens. Revoke one first.`,
          );
        const { id, secret } = await credentials.create({
          type: "token",
          kind: agent ? "agent" : "person",
          label,
          userId,
        });
        return { token_id: id, token: secret };
      },
    }),

    token_list: defineTool({
      ...forPeople,
      name: "token_list",
      description: "List the caller's API tokens, newest first, without their secrets.",
      effect: "read",
      input: z.strictObject({ all: z.boolean().default(false).describe("Everyone's. For admins.") }),
      output: z.object({
        tokens: z.array(
          z.object({
            token_id: z.string(),
            label: z.string(),
            agent: z.boolean(),
            created_time: z.int(),
            user_id: z.string(),
            user: z.string(),
          }),
        ),
      }),
      run({ all }, { caller }) {
        if (all) dispatcher.authorise(caller, { role: "admin" });
        const tokens = credentials.list("token").filter(({ user }) => all || user.id === caller.user_id);
        return {
          tokens: tokens.map(({ row, user }) => ({
            token_id: row.id,
            label: row.label,
            agent: row.kind === "agent",
            created_time: row.createdAt.getTime(),
            user_id: user.id,
            user: user.name,
          })),
        };
      },
    }),

    token_revoke: defineTool({
      ...forPeople,
      name: "token_revoke",
      description: "Revoke a token, with the sign-ins made from it, and close its open connections.",
      effect: "write",
      input: z.strictObject({ token_id: z.string().min(1).max(64) }),
      output: z.object({}),
      subject({ token_id }) {
        const token = credentials.list("token").find(({ row }) => row.id === token_id);
        return { person: token?.user.name, label: token?.row.label };
      },
      async run({ token_id }, { caller }) {
        const token = credentials.find(token_id)?.row;
        if (token?.type !== "token") {
          throw new PortholeError("not_found", `There is no token with the id ${JSON.stringify(token_id)}.`, {
            hint: "See token_list.",
            forPeople: "There is no such token. It may have been revoked.",
          });
        }
        requireSelfOrAdmin(caller, token.userId);
        await credentials.revoke(token.id);
        return {};
      },
    }),

    login_link_create: defineTool({
      ...forPeople,
      name: "login_link_create",
      essential: true,
      description: "Create a link that signs one browser in as the caller, once, within the hour.",
      effect: "write",
      additive: true,
      input: z.strictObject({}),
      output: z.object({
        path: z.string().describe("To be put after the server's address."),
        url: z.string(),
      }),
      run(_input, { caller, baseUrl }) {
        const path = loginCodes.createPath(caller.credential_id);
        return { path, url: baseUrl + path };
      },
    }),
  };
}

/** A caller chooses its project, and a viewer may not learn where the box's links lead. */
function realProjectFor(caller: Caller, project: string): string | undefined {
  const real = caller.role === "viewer" || caller.scope ? project : realAsFarAsItExists(project);
  return real === project ? undefined : real;
}

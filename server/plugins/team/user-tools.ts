import { z } from "zod";
import { isPassword, MAX_PASSWORD_LENGTH, newPassword } from "../../access/passwords";
import { RateLimit } from "../../access/rate-limit";
import { type Role, ROLES } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { defineTool } from "../../kernel/tool";
import type { UserRow } from "../../store/database";
import { DEFAULT_HOME } from "../../store/home";
import type { Services } from "../services";

const forAdmins = { toolset: "team", role: "admin", peopleOnly: true, localOnly: true } as const;
const userId = z.string().min(1).max(64);
const role = z.enum(ROLES);
const userName = z
  .string()
  .trim()
  .min(1)
  .max(60)
  .regex(/^[^\p{Cc}\p{Bidi_Control}]*$/u, "must not contain control characters");
const invited = z.object({
  user_id: z.string(),
  invite_url: z.string().describe("Works once, within a week."),
});

const userInfo = z.object({
  user_id: z.string(),
  name: z.string(),
  role,
  owner: z.boolean(),
  from_hub: z.boolean().describe("The account is a hub's, and is changed there."),
  has_password: z.boolean(),
  invited: z.boolean().describe("An invite is waiting to be used."),
  created_time: z.int(),
});

export function userTools({ users, credentials, network, home }: Services) {
  const wrongPasswords = new RateLimit(5, 5 * 60 * 1000);
  const invitation = (user_id: string, code: string, baseUrl: string): z.infer<typeof invited> => ({
    user_id,
    invite_url: `${baseUrl}/join?code=${code}`,
  });
  const subject = async ({ user_id }: { user_id: string }): Promise<{ person: string }> => ({
    person: (await users.get(user_id)).name,
  });
  const describe = (user: UserRow): z.infer<typeof userInfo> => ({
    user_id: user.id,
    name: user.name,
    role: user.role as Role,
    owner: user.isOwner,
    from_hub: user.hubId !== null,
    has_password: user.passwordHash !== null,
    invited: credentials.list("invite").some(({ row }) => row.userId === user.id),
    created_time: user.createdAt.getTime(),
  });

  return {
    user_create: defineTool({
      ...forAdmins,
      name: "user_create",
      description: "Add a person, and get the link with which they set a password and join.",
      effect: "write",
      additive: true,
      input: z.strictObject({ name: userName, role }),
      output: invited,
      async run(input, { baseUrl }) {
        const { id, invite } = await users.create(input.name, input.role);
        return invitation(id, invite, baseUrl);
      },
    }),

    user_invite: defineTool({
      ...forAdmins,
      name: "user_invite",
      description: "Get a new invite link for a person, which is also how a forgotten password is replaced.",
      effect: "write",
      input: z.strictObject({ user_id: userId }),
      output: invited,
      subject,
      run: async ({ user_id }, { baseUrl }) =>
        invitation(user_id, await users.invite(await users.getLocal(user_id)), baseUrl),
    }),

    user_list: defineTool({
      ...forAdmins,
      name: "user_list",
      description: "List the people who may use this box.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({ users: z.array(userInfo) }),
      run: async () => ({ users: (await users.list()).map(describe) }),
    }),

    user_update: defineTool({
      ...forAdmins,
      name: "user_update",
      description: "Change a person's name or role. It applies at once, to their tokens and agents too.",
      effect: "write",
      input: z.strictObject({ user_id: userId, name: userName.optional(), role: role.optional() }),
      output: userInfo,
      subject,
      run: async ({ user_id, ...changes }) => describe(await users.update(user_id, changes)),
    }),

    user_remove: defineTool({
      ...forAdmins,
      name: "user_remove",
      description:
        "Remove a person, with their tokens, links, private views and private chats. " +
        "Their processes keep running, and what they shared with the team stays.",
      effect: "write",
      input: z.strictObject({ user_id: userId }),
      output: z.object({}),
      subject,
      async run({ user_id }) {
        await users.remove(user_id);
        return {};
      },
    }),

    account_get: defineTool({
      ...forAdmins,
      name: "account_get",
      description: "Get the caller's own account.",
      effect: "read",
      role: "viewer",
      input: z.strictObject({}),
      output: userInfo,
      run: async (_input, { caller }) => describe(await users.get(caller.user_id)),
    }),

    account_set_password: defineTool({
      ...forAdmins,
      name: "account_set_password",
      description: "Set the caller's password, and sign their other browsers out.",
      effect: "write",
      role: "viewer",
      secretFields: "all",
      input: z.strictObject({
        password: newPassword,
        current_password: z.string().max(MAX_PASSWORD_LENGTH).default("").describe("Needed if there is one."),
      }),
      output: z.object({}),
      async run({ password, current_password }, { caller: { user_id, credential_id } }) {
        const { passwordHash } = await users.get(user_id);
        if (wrongPasswords.use(user_id) > 0) {
          throw new PortholeError(
            "rate_limited",
            `Too many tries. Try again in ${wrongPasswords.secondsLeft(user_id)} s.`,
          );
        }
        if (passwordHash && !(await isPassword(current_password, passwordHash))) {
          throw new PortholeError(
            "forbidden",
            "The current password is wrong. An admin can send you a new invite.",
          );
        }
        wrongPasswords.refund(user_id);
        await users.setPassword(user_id, password, credential_id);
        return {};
      },
    }),

    server_get_network: defineTool({
      ...forAdmins,
      name: "server_get_network",
      description: "Say how this server can be reached, and what is unsafe about that.",
      toolset: "admin",
      localOnly: false,
      effect: "read",
      input: z.strictObject({}),
      output: z.object({
        host: z.string().describe("The address that it listens on."),
        url: z.string(),
        local_url: z.string(),
        public_url: z.string().optional(),
        tls: z.boolean(),
        allowed_hosts: z.array(z.string()),
        warnings: z.array(z.string()),
        home: z
          .string()
          .optional()
          .describe("What commands on the box need as --home. Absent for the usual one."),
      }),
      run: () => ({ ...network, home: home.root === DEFAULT_HOME ? undefined : home.root }),
    }),
  };
}

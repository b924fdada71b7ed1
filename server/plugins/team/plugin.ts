import type { Dispatcher } from "../../kernel/dispatcher";
import type { BusEvent } from "../../kernel/events";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { tokenTools } from "./token-tools";
import { userTools } from "./user-tools";

const teamTools = (services: Services, dispatcher: Dispatcher) => ({
  ...tokenTools(services, dispatcher),
  ...userTools(services),
});

/** Stands in for the name of the owner of something that was shared with the team and has outlasted them. */
export const REMOVED_PERSON = "a former member";

export type TeamTools = ReturnType<typeof teamTools>;
export type TeamEvent = BusEvent<"token.changed" | "share.changed" | "user.changed", null>;

export const teamPlugin: Plugin<Services> = {
  id: "porthole.team",
  name: "Team",
  version: VERSION,
  description: "People, their roles, and the tokens of people and agents.",
  toolsets: [{ name: "team", on_request: "who you are" }],
  activate({ services, dispatcher, publish, contributeTools }) {
    const announce = (type: "token" | "share" | "user", id: string): void =>
      publish({
        type: `${type}.changed`,
        resource: { type, id },
        audience: { role: "viewer", peopleOnly: true },
        data: null,
      } satisfies TeamEvent);
    services.credentials.onChange = ({ type, id }) => {
      if (type === "token" || type === "share") announce(type, id);
    };
    services.users.onChange = (id) => announce("user", id);
    contributeTools(teamTools(services, dispatcher));
  },
};

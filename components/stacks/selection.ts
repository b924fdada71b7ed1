import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { parseAsNativeArrayOf, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { useClient } from "../api/provider";
import { NO_OUTPUT_PLACE, OUTPUT_PLACE } from "../processes/output-place";
import { isAt, useNavigate } from "../shell/navigation";

const PLACE = {
  id: parseAsString,
  service: parseAsString,
  show: parseAsStringLiteral(["output", "runs"]).withDefault("output"),
  layout: parseAsStringLiteral(["graph", "list"]),
  only: parseAsNativeArrayOf(parseAsString),
  hide: parseAsNativeArrayOf(parseAsString),
  ...OUTPUT_PLACE,
};
const NO_SERVICE = { service: null, show: null, ...NO_OUTPUT_PLACE };
const NOWHERE = { id: null, layout: null, only: null, hide: null, ...NO_SERVICE };

export function useStacks(): UseQueryResult<StackInfo[], { message: string }> {
  return useQuery({ ...useClient().tools.stack_list.queryOptions({}), select: ({ stacks }) => stacks });
}

export function useStackPlace() {
  return useQueryStates(PLACE);
}

/** Opens a stack from any view. `replace` leaves no step for the Back button. */
export function useOpenStack(): (id: string | null, history?: "push" | "replace") => void {
  const { urls } = useClient();
  const navigate = useNavigate();
  const [place, setPlace] = useStackPlace();
  return (id, history = "push") => {
    if (!isAt("/stacks")) navigate(id ? urls.stackPath({ id }) : urls.view("/stacks"));
    else if (id !== place.id) void setPlace({ ...NOWHERE, id }, { history });
  };
}

/** With no service, the merged log is shown. */
export function useServiceSelection(id: string): [string | null, (service: string | null) => void] {
  const [place, setPlace] = useStackPlace();
  const select = (service: string | null): void => {
    if (service !== place.service) void setPlace({ ...NO_SERVICE, id, service }, { history: "push" });
  };
  return [place.service, select];
}

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { errorCode } from "../../api/client";
import { useClient } from "../../api/provider";

const MAX_MATCHES = 200;

type Kind = "xpath" | "text";

export const isLikelyXpath = (search: string): boolean => /^\s*(\(+\.?\/|\.?\/\/)/.test(search);

/** `/api/users` is as good an XPath as `/html/body`, and `// TODO` is text, so a search may need trying both ways. */
function kindsOf(search: string): Kind[] {
  if (isLikelyXpath(search)) return ["xpath", "text"];
  if (/^\.?\//.test(search)) return ["text", "xpath"];
  return search === "" ? [] : ["text"];
}

/** Undefined while nothing is searched for. */
export function useSearch(page_id: string, search: string, include_invisible: boolean) {
  const scope = { page_id, include_invisible };
  const [likelier, other] = kindsOf(search);
  const first = useMatches(likelier, search, scope);
  const hasNone = first?.data?.total === 0 || errorCode(first?.error) === "invalid_input";
  const second = useMatches(hasNone ? other : undefined, search, scope);
  return second?.data?.total ? second : first;
}

function useMatches(
  kind: Kind | undefined,
  search: string,
  scope: { page_id: string; include_invisible: boolean },
) {
  const { tools } = useClient();
  const common = { ...scope, limit: MAX_MATCHES };
  const xpath = useQuery({
    ...tools.ui_find_by_xpath.queryOptions({ ...common, xpath: search }),
    enabled: kind === "xpath",
    placeholderData: keepPreviousData,
  });
  const text = useQuery({
    ...tools.ui_find_by_name.queryOptions({ ...common, query: search }),
    enabled: kind === "text",
    placeholderData: keepPreviousData,
  });
  return kind && { xpath, text }[kind];
}

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ChatControls } from "@/server/plugins/agents/schemas";
import { useClient } from "../../api/provider";
import { useDebounced } from "../../ui/use-debounced";

export interface Suggestion {
  text: string;
  detail?: string;
}

const MAX_SUGGESTIONS = 8;

/** For the word that is being typed at the end: commands after a leading slash, and files after an at sign. */
export function useSuggestions(
  text: string,
  directory: string,
  commands: NonNullable<ChatControls["commands"]>,
): Suggestion[] {
  const { tools } = useClient();
  const typedPath = /(?:^|\s)@(\S{0,200})$/.exec(text)?.[1];
  const query = useDebounced(typedPath);
  const options = { enabled: query !== undefined, staleTime: 5000, placeholderData: keepPreviousData };
  const { data } = useQuery(tools.agent_find_files.queryOptions({ directory, query }, options));
  if (typedPath !== undefined) {
    const paths = data?.paths.filter((path) => path.toLowerCase().includes(typedPath.toLowerCase())) ?? [];
    return paths.slice(0, MAX_SUGGESTIONS).map((path) => ({ text: `@${path}` }));
  }
  const matching = /^\/\S*$/.test(text) ? commands.filter(({ name }) => name.startsWith(text.slice(1))) : [];
  return matching.slice(0, MAX_SUGGESTIONS).map(({ name, description, hint }) => ({
    text: `/${name}`,
    detail: hint ? `${hint} · ${description}` : description,
  }));
}

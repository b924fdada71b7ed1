import type { ISearchOptions, ISearchResultChangeEvent, SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { ArrowDown, ArrowUp, CaseSensitive, Regex, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useMemo, useState } from "react";
import { toast } from "sonner";
import { Input } from "../ui/field";
import { IconButton } from "../ui/icon-button";
import { isForInputMethod } from "../ui/input-method";
import { matchColours } from "./theme";

/** The search addon stops counting here. */
const MAX_COUNTED = 1000;

interface FindBarProps {
  terminal: Terminal;
  inputRef: Ref<HTMLInputElement>;
  onClose: () => void;
}

export function FindBar({ terminal, inputRef, onClose }: FindBarProps): ReactNode {
  const search = useSearchAddon(terminal);
  const [term, setTerm] = useState("");
  const [caseSensitive, setCaseSensitive] = useState(false);
  const [regex, setRegex] = useState(false);
  const [results, setResults] = useState<ISearchResultChangeEvent>();
  const options: ISearchOptions = useMemo(
    () => ({ caseSensitive, regex, decorations: matchColours() }),
    [caseSensitive, regex],
  );
  const invalid = regex && !isPattern(term);
  const usableTerm = invalid ? "" : term;

  useEffect(() => {
    if (!search) return undefined;
    const subscription = search.onDidChangeResults(setResults);
    // The newest output is the likeliest to be wanted, so a search starts from the bottom.
    search.findPrevious(usableTerm, { ...options, incremental: true });
    return () => {
      subscription.dispose();
      search.clearDecorations();
    };
  }, [search, usableTerm, options]);

  const older = (): unknown => search?.findPrevious(usableTerm, options);
  const newer = (): unknown => search?.findNext(usableTerm, options);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isForInputMethod(event)) return;
    if (event.key === "Escape") {
      // WebKit would send a keypress after it, to the terminal that has the focus by then.
      event.preventDefault();
      onClose();
    }
    if (event.key === "Enter") (event.shiftKey ? newer : older)();
  };

  return (
    <search className="absolute top-1.5 right-4 z-20 flex w-[min(27rem,100%-2rem)] items-center gap-0.5 rounded-lg border border-line-strong bg-raised p-1 shadow-lg">
      <Input
        ref={inputRef}
        aria-label="Find in output"
        aria-invalid={invalid}
        placeholder="Find"
        value={term}
        onChange={(event) => setTerm(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <output className="shrink-0 px-1.5 text-center text-xs text-muted tabular-nums sm:min-w-20">
        {invalid ? "Bad pattern" : term && search && describeResults(results)}
      </output>
      <IconButton
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={caseSensitive}
        onClick={() => setCaseSensitive(!caseSensitive)}
      />
      <IconButton
        icon={Regex}
        label="Regular expression"
        aria-pressed={regex}
        onClick={() => setRegex(!regex)}
      />
      <IconButton icon={ArrowUp} label="Older match" repeats shortcut="Enter" onClick={older} />
      <IconButton icon={ArrowDown} label="Newer match" repeats shortcut="Shift+Enter" onClick={newer} />
      <IconButton icon={X} label="Close find" shortcut="Esc" onClick={onClose} />
    </search>
  );
}

/** The field is there at once, so that no key goes to the program while the addon is on its way. */
function useSearchAddon(terminal: Terminal): SearchAddon | undefined {
  const [search, setSearch] = useState<SearchAddon>();
  useEffect(() => {
    const loading = import("@xterm/addon-search").then(
      ({ SearchAddon }) => {
        const addon = new SearchAddon();
        terminal.loadAddon(addon);
        setSearch(addon);
        return addon;
      },
      () => void toast.error("Find cannot be opened until the server is back."),
    );
    return () => void loading.then((addon) => addon?.dispose());
  }, [terminal]);
  return search;
}

function describeResults(results: ISearchResultChangeEvent | undefined): string {
  if (!results?.resultCount) return "No matches";
  const total = results.resultCount >= MAX_COUNTED ? `${MAX_COUNTED}+` : results.resultCount;
  return results.resultIndex < 0 ? `${total} found` : `${results.resultIndex + 1} of ${total}`;
}

function isPattern(source: string): boolean {
  try {
    RegExp(source);
    return true;
  } catch {
    return false;
  }
}

import { Command as Menu } from "cmdk";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { Dialog } from "../ui/dialog";
import { Kbd } from "../ui/kbd";
import { containsWords } from "@/shared/words";
import { type Command, COMMAND_GROUPS, useAllCommands } from "./commands";
import { useBestMatchHighlight } from "./palette-highlight";

/** The rest come up as the search narrows. */
const MOST_IN_A_GROUP = 50;

interface PaletteProps {
  search: string;
  onSearch: (search: string) => void;
  onClose: () => void;
}

export function Palette({ search, onSearch, onClose }: PaletteProps): ReactNode {
  const all = useAllCommands();
  const offered = all.filter(({ layer }) => layer === undefined);
  const found = [...offered, ...(search.trim() ? controlsInReach(all, offered) : [])]
    .filter((command) => matches(command, search))
    .toSorted(
      (a, b) =>
        closeness(b, search) - closeness(a, search) ||
        COMMAND_GROUPS.indexOf(a.group) - COMMAND_GROUPS.indexOf(b.group),
    );
  const groups = [...new Set(found.map(({ group }) => group))];
  const highlight = useBestMatchHighlight(search, found);

  const choose = (command: Command): void => {
    // The dialog holds on to the focus until it is gone, and a command may want to move it.
    flushSync(onClose);
    command.run();
  };

  return (
    <Dialog title="Command palette" bare onClose={onClose}>
      <Menu label="Search commands and runs" shouldFilter={false} vimBindings={false} loop {...highlight}>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="size-4 text-muted" />
          <Menu.Input
            value={search}
            onValueChange={onSearch}
            maxLength={200}
            placeholder="Search views, runs, actions and this page…"
            className="h-12 min-w-0 grow text-[15px] outline-none"
          />
          <Kbd>Esc</Kbd>
        </div>
        <Menu.Empty className="px-6 pt-6 pb-3 text-center text-muted">Nothing matches.</Menu.Empty>
        <Menu.List className="max-h-[min(26rem,60dvh)] scroll-py-8 overflow-y-auto p-1.5">
          {groups.map((group) => (
            <Menu.Group
              key={group}
              value={group}
              heading={<div className="px-2.5 pt-2 pb-1 text-xs text-muted">{group}</div>}
            >
              {found
                .filter((command) => command.group === group)
                .slice(0, MOST_IN_A_GROUP)
                .map((command) => (
                  <Item key={command.id} command={command} onChoose={() => choose(command)} />
                ))}
            </Menu.Group>
          ))}
        </Menu.List>
      </Menu>
    </Dialog>
  );
}

function Item({ command, onChoose }: { command: Command; onChoose: () => void }): ReactNode {
  return (
    <Menu.Item
      value={command.id}
      onSelect={onChoose}
      className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-selected pointer-coarse:h-10"
    >
      <command.icon className="size-3.5 shrink-0 text-muted" />
      <span className="truncate">{command.label}</span>
      <span className="flex-1 truncate text-xs text-muted">{command.detail}</span>
      {command.key && <Kbd>{command.key.toUpperCase()}</Kbd>}
    </Menu.Item>
  );
}

/** Those of the open dialog, or else of the view, but for the ones that a command of the same label stands for. */
function controlsInReach(all: Command[], offered: Command[]): Command[] {
  const top = Math.max(...all.map(({ layer = 0 }) => layer));
  const taken = new Set(offered.map(({ label }) => label.replace(/…$/, "")));
  return all.filter(({ layer, label, isShown }) => layer === top && !taken.has(label) && isShown?.());
}

/** Whole words, not scattered letters: a loose match would put "Kill" one Enter away from a typo. */
function matches({ label, detail, keywords }: Command, search: string): boolean {
  return containsWords([label, detail, keywords].join("\n"), search);
}

/** The very label comes first, then a label with the words in it, and then a match in the small print. */
function closeness({ label, group }: Command, search: string): number {
  // A button's bare "Stop" says less than the command that names what it stops.
  const isExact = group !== "On this page" && label.toLowerCase() === search.trim().toLowerCase();
  return isExact ? 2 : Number(containsWords(label, search));
}

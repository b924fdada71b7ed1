import {
  createSerializer,
  type inferParserType,
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from "nuqs";
import { createContext, type MouseEvent, type ReactNode, use } from "react";
import { useClient } from "../api/provider";
import { InPalette } from "../shell/in-palette";

export const OWN_IDE = "porthole";
export const VIEWS = { browse: "Browse", check: "Check", compare: "Compare" };
export const RUNNING_VIEWS = { ...VIEWS, health: "Health", editor: "Editor" };
export const MODES = {
  plugins: "By Plugin",
  points: "By Extension Point",
  dependencies: "By Plugin Dependencies",
};
export const TABS = { overview: "Overview", graph: "Graph", source: "Source" };

const oneOf = <Key extends string>(options: Record<Key, string>) =>
  parseAsStringLiteral(Object.keys(options) as Key[]);

const PARAMETERS = {
  ide: parseAsString.withDefault(OWN_IDE),
  /** A running program whose processes are shown, in place of an IDE. */
  pid: parseAsInteger,
  view: oneOf(RUNNING_VIEWS).withDefault("browse"),
  mode: oneOf(MODES).withDefault("plugins"),
  q: parseAsString.withDefault(""),
  plugin: parseAsString,
  point: parseAsString,
  extension: parseAsString,
  tab: oneOf(TABS),
  descriptor: parseAsString,
  indirect: parseAsBoolean.withDefault(false),
  against: parseAsString,
  without: parseAsString,
};
const serialise = createSerializer(PARAMETERS);

/** All that the URL says. */
export type Place = inferParserType<typeof PARAMETERS>;
export type Mode = keyof typeof MODES;
/** A plugin, a point, or with all three an extension. */
export type Target = Partial<Pick<Place, "plugin" | "point" | "extension">>;

export const NO_SELECTION = { plugin: null, point: null, extension: null, descriptor: null };

interface Navigation {
  place: Place;
  go: (change: Partial<Place>, history?: "push" | "replace") => void;
}

const PlaceContext = createContext<Navigation | undefined>(undefined);

export function PlaceProvider({ children }: { children: ReactNode }): ReactNode {
  const [place, setPlace] = useQueryStates(PARAMETERS);
  const go: Navigation["go"] = (change, history = "push") => void setPlace(change, { history });
  return <PlaceContext value={{ place, go }}>{children}</PlaceContext>;
}

export function usePlace(): Navigation {
  const navigation = use(PlaceContext);
  if (!navigation) throw new Error("usePlace needs a PlaceProvider above it.");
  return navigation;
}

export function keyOfTarget({ plugin, point, extension }: Target): string {
  return JSON.stringify([plugin ?? null, point ?? null, extension ?? null]);
}

/** Nothing that was chosen in one IDE need exist in another. */
export function toIde(ide: string): Partial<Place> {
  return { ...NO_SELECTION, ide, pid: null, against: null, without: null };
}

interface PlaceLinkProps {
  to: Partial<Place>;
  /** For the palette, where the children are not plain text. */
  label?: string;
  title?: string;
  className?: string;
  children: ReactNode;
}

export function PlaceLink({
  to,
  label,
  className = "text-accent hover:underline",
  ...rest
}: PlaceLinkProps): ReactNode {
  const { urls } = useClient();
  const { place, go } = usePlace();
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  };
  return (
    <InPalette label={label}>
      <a
        href={urls.explorerPath(serialise({ ...place, ...to }))}
        title={rest.title}
        onClick={follow}
        className={className}
      >
        {rest.children}
      </a>
    </InPalette>
  );
}

/** A link that selects something, in a mode whose tree has it. */
export function TargetLink({
  to,
  ...rest
}: Omit<PlaceLinkProps, "to"> & { to: Target & { ide?: string } }): ReactNode {
  const { mode } = usePlace().place;
  const suitable: Mode[] = to.extension
    ? ["plugins", "points"]
    : to.point
      ? ["points"]
      : ["plugins", "dependencies"];
  const change = { view: "browse", q: "", mode: suitable.includes(mode) ? mode : suitable[0] } as const;
  return <PlaceLink to={{ ...NO_SELECTION, ...change, ...to }} {...rest} />;
}

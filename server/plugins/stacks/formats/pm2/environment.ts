import type { App } from "./schema";

type Variables = Record<string, string>;

/** An app's own variables. Later layers win, and a map or a list becomes its JSON. */
export function variablesOf(app: App, deployed: object | undefined, chosen: object | undefined): Variables {
  const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  // As in pm2, a null is the text "null" in `env`, and no value in the others.
  const own = Object.entries({ ...app.env, ...(app.port && { PORT: app.port }) }).map(([name, value]) => [
    name,
    textOf(value),
  ]);
  const all = Object.entries<unknown>({ ...(Object.fromEntries(own) as Variables), ...deployed, ...chosen });
  return Object.fromEntries(
    all.filter(([, value]) => value !== null).map(([name, value]) => [name, textOf(value)]),
  );
}

/** What tells one copy of an app from the others. */
export function variablesOfCopy(
  app: App,
  number: number,
  shared: Record<string, string | undefined>,
): Variables {
  const { instance_var: instance = "NODE_APP_INSTANCE", increment_var: counted } = app;
  return {
    [instance]: String(number),
    ...(counted && { [counted]: String((Number(shared[counted]) || 0) + number) }),
  };
}

/** The inherited variables that `filter_env` keeps from an app: one by its name, or all that contain a list's texts. */
export function filteredNames({ filter_env: filter }: App, inherited: string[]): string[] {
  const isFiltered = (name: string): boolean =>
    Array.isArray(filter) ? filter.some((part) => name.includes(part)) : name === filter;
  return inherited.filter((name) => /^[a-z_]\w*$/i.test(name) && isFiltered(name)).toSorted();
}

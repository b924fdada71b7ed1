/** How a stack's files name its ports. */
const MENTION = /\bPORTHOLE_PORT_(\w+)/g;
const COMMENT_LINE = /^[ \t]*(#|\/\/).*/gm;

export function portVariable(name: string): string {
  return `PORTHOLE_PORT_${name}`;
}

/** Any mention counts, since a shell, Docker, VS Code and JavaScript each have their own way to read a variable. */
export function portNamesIn(text: string): string[] {
  return Array.from(text.replaceAll(COMMENT_LINE, "").matchAll(MENTION), ([, name = ""]) => name);
}

/** Fills each `${PORTHOLE_PORT_NAME}` into the texts of some JSON. */
export function withPortsFilledIn<Data>(data: Data, variables: Record<string, string>): Data {
  const fill = (_key: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replaceAll(/\$\{(PORTHOLE_PORT_\w+)\}/g, (whole, name: string) => variables[name] ?? whole)
      : value;
  return JSON.parse(JSON.stringify(data ?? null, fill)) as Data;
}

/** How a stack's files name its ports. */
const MENTION = /\bPORTHOLE_PORT_(\w+)/g;
/** A name that goes on past the characters that it may have. `${NAME-3000}` and `${NAME-$OTHER}` give a default. */
const CUT_SHORT = /\$\{(?:env:)?(PORTHOLE_PORT_\w+)(?!\w)(?:-(?!\d{2,5}\}|[$}])|[.\p{L}])/gu;
const COMMENT_LINE = /^[ \t]*(#|\/\/).*/gm;

export function portVariable(name: string): string {
  return `PORTHOLE_PORT_${name}`;
}

export function isPortVariable(variable: string): boolean {
  return variable.startsWith(portVariable(""));
}

export function warningsOfNamesIn(text: string): string[] {
  return Array.from(
    text.replaceAll(COMMENT_LINE, "").matchAll(CUT_SHORT),
    ([, variable = ""]) =>
      `a port's name may have only A to Z, a to z, digits and _, so a longer name is read as ${variable}.`,
  );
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

/** Headers as they were sent: in their order, with their letter case, and with repeats. */
export type Header = [name: string, value: string];

/** They are about one connection, and not about the message. */
const OF_THE_CONNECTION =
  /^(connection|keep-alive|proxy-connection|te|trailer|upgrade|http2-settings|expect)$/;

/** Gives each header a new value, by its name in lower case. Undefined leaves it out. */
export function rewritten(
  headers: Header[],
  rewrite: (name: string, value: string) => string | undefined,
): Header[] {
  const kept: Header[] = [];
  for (const [name, value] of headers) {
    const next = rewrite(name.toLowerCase(), value);
    if (next !== undefined) kept.push([name, next]);
  }
  return kept;
}

export function headersOf({ rawHeaders }: { rawHeaders: string[] }): Header[] {
  const headers: Header[] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [name = "", value = ""] = [rawHeaders[index], rawHeaders[index + 1]];
    if (!OF_THE_CONNECTION.test(name.toLowerCase())) headers.push([name, value]);
  }
  return headers;
}

/** As Node takes them. The length goes last, because Node garbles a file name in any Content-Disposition after it. */
export function flattened(headers: Header[]): string[] {
  const [flat, last]: [string[], string[]] = [[], []];
  for (const [name, value] of headers)
    (name.toLowerCase() === "content-length" ? last : flat).push(name, value);
  return flat.concat(last);
}

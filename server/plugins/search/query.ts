export interface Query {
  query: string;
  regex: boolean;
  ignore_case: boolean;
}

export function toRegExp({ query, regex, ignore_case }: Query, flags = ""): RegExp {
  return new RegExp(regex ? query : escaped(query), flags + (ignore_case ? "i" : ""));
}

export function escaped(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

import { literalPattern } from "../../../shared/pattern-signs";

export interface Query {
  query: string;
  regex: boolean;
  ignore_case: boolean;
}

export function toRegExp({ query, regex, ignore_case }: Query, flags = ""): RegExp {
  return new RegExp(regex ? query : literalPattern(query), flags + (ignore_case ? "i" : ""));
}

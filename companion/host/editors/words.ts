const escaped = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Finds a name where it is not part of a longer one. */
export function wholeName(name: string): RegExp {
  return new RegExp(`(?<![\\w$])${escaped(name)}(?![\\w$])`);
}

export function partOfName(part: string): RegExp {
  return new RegExp(escaped(part), "i");
}

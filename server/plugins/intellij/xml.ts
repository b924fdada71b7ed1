import { SaxesParser } from "saxes";
import { messageOf } from "../../kernel/errors";

const MAX_DEPTH = 64;

export interface XmlElement {
  /** Without its prefix. */
  name: string;
  namespace: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
  file: string;
  line: number;
}

export interface XmlSource {
  text: string;
  file: string;
  /** The line on which the text starts, if it is embedded in `file`. */
  firstLine?: number;
  warn: (problem: string) => void;
  /** Called for each element. It may stop the parse by throwing. */
  onElement: () => void;
}

/**
 * Returns the root, with all that came before the first mistake. saxes reads no DTD and knows only XML's
 * own five entities, so nothing is ever fetched or expanded.
 */
export function parseXml({ text, file, firstLine = 1, warn, onElement }: XmlSource): XmlElement | undefined {
  const parser = new SaxesParser({ xmlns: true });
  const open: XmlElement[] = [];
  let root: XmlElement | undefined;
  let line = firstLine;
  let hasWarnedOfEntities = false;
  const currentLine = (): number => parser.line + firstLine - 1;

  const addText = (more: string): void => {
    const element = open.at(-1);
    if (element) element.text += more;
  };
  // With a seventh handler V8 makes the parser a dictionary, and parsing is several times slower.
  parser.on("error", (error) => {
    if (!error.message.includes("undefined entity")) throw error;
    if (!hasWarnedOfEntities) warn(`${file}, line ${currentLine()}: custom entities are not expanded.`);
    hasWarnedOfEntities = true;
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentagstart", () => {
    // The parser has read one character past the name, and if that was a line end it is on the next line.
    line = currentLine() - (parser.column === 0 ? 1 : 0);
  });
  parser.on("opentag", (tag) => {
    if (open.length >= MAX_DEPTH) throw new Error(`elements nest more than ${MAX_DEPTH} deep`);
    onElement();
    const attributes = Object.fromEntries(
      Object.values(tag.attributes)
        .filter(({ name, prefix }) => name !== "xmlns" && prefix !== "xmlns")
        .map(({ name, value }) => [name, value.trim()]),
    );
    const element = { name: tag.local, namespace: tag.uri, attributes, children: [], text: "", file, line };
    open.at(-1)?.children.push(element);
    open.push(element);
    root ??= element;
  });
  parser.on("closetag", () => open.pop());

  try {
    // The declaration has served its purpose, and would be an error after a blank line.
    parser.write(text.replace(/^(\s*)<\?xml\s[^>\n]*\?>/, "$1")).close();
  } catch (error) {
    const problem = messageOf(error)
      .replace(/^\d+:\d+: /, "")
      .replace(/\.$/, "")
      .slice(0, 200);
    warn(`${file}, line ${currentLine()}: ${problem}. The rest of the file is left out.`);
  }
  return root;
}

export function declaredEncoding(bytes: Buffer): string | undefined {
  return /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1];
}

export function childrenNamed(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => child.name === name);
}

/** Each once, without those that were absent or empty. */
export function distinct(values: (string | undefined)[]): string[] {
  return [...new Set(values)].filter((value): value is string => Boolean(value));
}

/** What is inside an element, written so that layout and the order of attributes make no difference. */
export function contentOf({ text, children }: XmlElement): string {
  const written = children.map((child) => {
    const attributes = Object.entries(child.attributes).map(([name, value]) => ` ${name}="${value}"`);
    const [start, content] = [child.name + attributes.toSorted().join(""), contentOf(child)];
    return content ? `<${start}>${content}</${child.name}>` : `<${start}/>`;
  });
  return text.trim().replaceAll(/\s+/g, " ") + written.join("");
}

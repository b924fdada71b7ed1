/**
 * XPath 1.0, without namespaces and variables. No XML library will do: here a step matches a superclass too, and
 * a plain [2] counts as in IDE Introspector.
 */
import { PortholeError } from "../../../kernel/errors";
import { AXES, inOrder, valueNode, type XNode } from "./nodes";
import { asBoolean, asNodes, asNumber, type Expression, FUNCTIONS, OPERATORS } from "./values";

const MAX_NESTING = 50;
const NAME = /^[\p{L}_]/u;
const TOKEN = /'[^']*'|"[^"]*"|\d+(?:\.\d*)?|\.\d+|[\p{L}_][\p{L}\p{N}_$.-]*|\/\/|::|\.\.|[!<>]=|\S/gu;
const NODE_TYPES = ["node", "text"];

type Select = (node: XNode) => XNode[];
type Step = (nodes: XNode[]) => XNode[];

const axisNamed = (name: string): Select => AXES.get(name) as Select;
const fromEach =
  (select: Select): Step =>
  (nodes) =>
    inOrder(nodes.flatMap(select));
const rootOf = (node: XNode): XNode => (node.parent ? rootOf(node.parent) : node);

/** Gives a function from the root to the nodes that are selected, in document order. */
export function compile(xpath: string, attributes: string[]): (root: XNode) => XNode[] {
  const expression = new Parser(xpath, attributes).whole();
  return (node) => asNodes(expression({ node, position: 1, size: 1 }));
}

class Parser {
  readonly #tokens: string[];
  #nesting = 0;

  constructor(
    private readonly xpath: string,
    private readonly attributes: string[],
  ) {
    this.#tokens = xpath.match(TOKEN) ?? [];
  }

  whole(): Expression {
    // As in IDE Introspector, a bare class is looked for everywhere.
    const [first = "", second] = this.#tokens;
    if (NAME.test(first) && second !== "(" && second !== "::") this.#tokens.unshift("//");
    const expression = this.#expression();
    if (this.#tokens.length > 0) throw this.#unexpected();
    return expression;
  }

  #expression(): Expression {
    this.#nesting += 1;
    if (this.#nesting > MAX_NESTING) throw this.#fault(`it is nested over ${MAX_NESTING} deep`);
    const expression = this.#operation(0);
    this.#nesting -= 1;
    return expression;
  }

  #operation(level: number): Expression {
    const operators = OPERATORS[level];
    if (!operators) return this.#path();
    if ("|" in operators && this.#accept("-")) {
      const operand = this.#operation(level);
      return (context) => -asNumber(operand(context));
    }
    let left = this.#operation(level + 1);
    for (;;) {
      const operator = Object.entries(operators).find(([token]) => this.#accept(token))?.[1];
      if (!operator) return left;
      left = operator(left, this.#operation(level + 1));
    }
  }

  #path(): Expression {
    const isAbsolute = ["/", "//"].includes(this.#tokens[0] ?? "");
    const primary = isAbsolute ? undefined : this.#primary();
    const steps = isAbsolute || primary ? [] : [this.#step()];
    for (;;) {
      if (this.#accept("//")) steps.push(fromEach(axisNamed("descendant-or-self")));
      else if (!this.#accept("/")) break;
      steps.push(this.#step());
    }
    if (primary && steps.length === 0) return primary;
    return (context) => {
      const start = primary ? asNodes(primary(context)) : [isAbsolute ? rootOf(context.node) : context.node];
      return steps.reduce((nodes, step) => step(nodes), start);
    };
  }

  /** Undefined where a step comes next. */
  #primary(): Expression | undefined {
    const [token = "", next] = this.#tokens;
    if (/^(['"].|\.?\d)/s.test(token)) {
      this.#tokens.shift();
      const value = /^['"]/.test(token) ? token.slice(1, -1) : Number(token);
      return () => value;
    }
    if (NAME.test(token) && next === "(" && !NODE_TYPES.includes(token)) return this.#call();
    if (!this.#accept("(")) return undefined;
    const inner = this.#expression();
    this.#expect(")");
    if (this.#tokens[0] !== "[") return inner;
    const filter = this.#predicates();
    return (context) => filter(asNodes(inner(context)));
  }

  #call(): Expression {
    const [name = ""] = this.#tokens.splice(0, 2);
    const definition = FUNCTIONS.get(name);
    if (!definition) throw this.#fault(`there is no function ${name}()`);
    const parameters: Expression[] = [];
    while (!this.#accept(")")) {
      if (parameters.length > 0) this.#expect(",");
      parameters.push(this.#expression());
    }
    const [least, most, work] = definition;
    if (parameters.length < least || parameters.length > most)
      throw this.#fault(`${name}() has the wrong number of arguments`);
    return (context) => {
      const [first = [context.node], ...rest] = parameters.map((parameter) => parameter(context));
      return work([first, ...rest], context);
    };
  }

  #step(): Step {
    let axis = this.#accept("@") ? "attribute" : "child";
    const namesAxis = axis === "child" && this.#tokens[1] === "::";
    if (namesAxis) [axis = ""] = this.#tokens.splice(0, 2);
    const select = axis === "attribute" ? this.#attribute() : this.#nodeTest(axis);
    // In IDE Introspector //JButton[2] is the second of all the buttons, and not each parent's second.
    const ofEach = this.#predicates(() => namesAxis || !/^\[\d+]$/.test(this.#tokens.slice(0, 3).join("")));
    const ofAll = this.#predicates();
    const step = fromEach((node) => ofEach(select(node)));
    return (nodes) => ofAll(step(nodes));
  }

  #attribute(): Select {
    const name = this.#name();
    if (name !== "*" && !this.attributes.includes(name))
      throw this.#fault(`there is no @${name}. The attributes are ${this.attributes.join(", ")}`);
    const names = name === "*" ? this.attributes : [name];
    return (node) =>
      names.flatMap((one) => {
        const [text, ...aliases] = node.attribute?.(one) ?? [];
        return text === undefined ? [] : { ...valueNode(node, text), aliases };
      });
  }

  #nodeTest(axis: string): Select {
    if (this.#accept(".")) return axisNamed("self");
    if (this.#accept("..")) return axisNamed("parent");
    const along = AXES.get(axis);
    if (!along) throw this.#fault(`there is no axis ${axis}`);
    const name = this.#name();
    if (NODE_TYPES.includes(name) && this.#accept("(")) {
      this.#expect(")");
      if (name === "node") return along;
      const owners = axis === "child" ? axisNamed("self") : along;
      return (node) => owners(node).flatMap((one) => (one.names && one.text ? valueNode(one, one.text) : []));
    }
    const isAny = name === "*" || name === "div";
    return (node) => along(node).filter(({ names }) => names && (isAny || names.includes(name)));
  }

  #predicates(takesNext = (): boolean => true): Step {
    const predicates: Expression[] = [];
    while (takesNext() && this.#accept("[")) {
      predicates.push(this.#expression());
      this.#expect("]");
    }
    const narrow = (nodes: XNode[], predicate: Expression): XNode[] =>
      nodes.filter((node, index) => {
        const value = predicate({ node, position: index + 1, size: nodes.length });
        return typeof value === "number" ? value === index + 1 : asBoolean(value);
      });
    return (nodes) => predicates.reduce(narrow, nodes);
  }

  #name(): string {
    const [token = ""] = this.#tokens;
    if (token !== "*" && !NAME.test(token)) throw this.#unexpected();
    this.#tokens.shift();
    return token;
  }

  #accept(token: string): boolean {
    return this.#tokens[0] === token && this.#tokens.shift() !== undefined;
  }

  #expect(token: string): void {
    if (!this.#accept(token)) throw this.#unexpected();
  }

  #unexpected(): PortholeError {
    const [token] = this.#tokens;
    return this.#fault(token ? `${JSON.stringify(token)} is out of place` : "it ends too soon");
  }

  #fault(why: string): PortholeError {
    const example = "//div[@class='JButton' and @text='Run']";
    const message = `${JSON.stringify(this.xpath)} is not XPath 1.0 for Swing: ${why}. An example: ${example}`;
    return new PortholeError("invalid_input", message);
  }
}

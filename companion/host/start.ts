import type { Disposable, ExtensionContext } from "vscode";
import { answerEditors } from "./editors/feature";
import { answerCommands } from "./extensions/commands";
import { answerExtensions } from "./extensions/states";
import { giveSigns } from "./health/signs";
import { Link } from "./link";
import { showRuns } from "./runs/view";
import { reportFacts } from "./window-facts";

type Feature = (link: Link, context: ExtensionContext) => Disposable;

/** The facts come last, because the server may ask anything once it has them. */
const FEATURES: Feature[] = [
  answerCommands,
  answerEditors,
  answerExtensions,
  giveSigns,
  showRuns,
  reportFacts,
];

export function start(context: ExtensionContext): void {
  const link = new Link(context);
  context.subscriptions.push(link, ...FEATURES.map((feature) => feature(link, context)));
}

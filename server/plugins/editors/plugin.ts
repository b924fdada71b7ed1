import type { BusEvent } from "../../kernel/events";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { type Approvals, approvalsPlugin } from "../approvals/plugin";
import { idesPlugin } from "../ides/plugin";
import type { Services } from "../services";
import { Chooser } from "./chooser";
import { editorProvidersPoint } from "./provider";
import { EDITOR_TOOL } from "./schemas";
import { codeTools } from "./tools/code";
import { commandTools } from "./tools/commands";
import { editorTools } from "./tools/editors";

export { editorProvidersPoint, type Editors, type LiveEditor } from "./provider";
export { activeEditor, MAX_SELECTION_LENGTH, tab } from "./schemas";

const allTools = (chooser: Chooser, approvals: Approvals) => ({
  ...editorTools(chooser),
  ...codeTools(chooser),
  ...commandTools(chooser, approvals),
});

export type EditorTools = ReturnType<typeof allTools>;

/** An IDE's tabs or problems have changed. The resource's id is the `ide_id`. */
export type EditorEvent = BusEvent<"editor.changed", null>;

export function editorChanged(ideId: string): EditorEvent {
  const audience = { role: EDITOR_TOOL.role };
  return { type: "editor.changed", resource: { type: "ide", id: ideId }, audience, data: null };
}

export const editorsPlugin: Plugin<Services> = {
  id: "porthole.editors",
  name: "Editors",
  version: VERSION,
  description: "Offers what attached IDEs know: their open files, problems, symbols and commands.",
  dependsOn: [idesPlugin.id, approvalsPlugin.id],
  points: [editorProvidersPoint],
  activate(context) {
    const live = () => context.extensionsOf(editorProvidersPoint).flatMap((provider) => provider.list());
    const chooser = new Chooser(live, context.use(idesPlugin));
    context.contributeTools(allTools(chooser, context.use(approvalsPlugin)));
  },
};

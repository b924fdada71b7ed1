import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { idesPlugin, notAttached } from "../ides/plugin";
import type { Services } from "../services";
import { editorProvidersPoint, type Editors } from "./provider";
import { editorTools } from "./tools";

export { activeEditor, editorProvidersPoint, type Editors, MAX_SELECTION_LENGTH, tab } from "./provider";

export type EditorTools = ReturnType<typeof editorTools>;

export const editorsPlugin: Plugin<Services> = {
  id: "porthole.editors",
  name: "Editors",
  version: VERSION,
  description: "Reads and opens the editors of attached IDEs, and tells whether they are indexing.",
  dependsOn: [idesPlugin.id],
  points: [editorProvidersPoint],
  activate(context) {
    const editorsOf = (ideId: string): Editors => {
      const [editors] = context.extensionsOf(editorProvidersPoint).flatMap((one) => one.find(ideId) ?? []);
      if (editors) return editors;
      throw notAttached(ideId);
    };
    context.contributeTools(editorTools(editorsOf, context.use(idesPlugin)));
  },
};

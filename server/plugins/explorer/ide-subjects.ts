import type { SubjectKind } from "../../kernel/subjects";
import type { Catalogue } from "./catalogue";
import { PORTHOLE_IDE_ID } from "./schemas";

const MAX_LISTED = 8;

/** The default IDE is Porthole, which truthfully has none of what a question about IntelliJ asks for. */
export function ideSubjects(catalogue: Catalogue): SubjectKind {
  return {
    field: "ide_id",
    async explain(ide_id, isDefault) {
      if (!isDefault) return { ide_id };
      const others = (await catalogue.list())
        .filter((ide) => ide.ide_id !== PORTHOLE_IDE_ID)
        .map(({ ide_id: id, name, pid }) => `${id} (${name}${pid ? ", running" : ""})`);
      const more = others.length > MAX_LISTED ? ", and more in arch_list_ides" : "";
      const rest =
        others.length > 0
          ? `The other IDEs are ${others.slice(0, MAX_LISTED).join(", ")}${more}.`
          : "No other IDE was found on this box. arch_add_ide adds one.";
      return { ide_id, note: `No ide_id was given, so this is about Porthole itself. ${rest}` };
    },
  };
}

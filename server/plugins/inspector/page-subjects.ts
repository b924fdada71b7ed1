import { clipped } from "../../../shared/clipped";
import type { SubjectKind } from "../../kernel/subjects";
import { DASHBOARD_PAGE } from "./schemas";
import type { Targets } from "./targets";

const MAX_LABEL_LENGTH = 100;

/** The default page is the dashboard, whose clean console is easily taken for that of the caller's own page. */
export function pageSubjects(targets: Targets): SubjectKind {
  return {
    field: "page_id",
    async explain(page_id, isDefault, { context }) {
      if (!isDefault) return { page_id };
      const others = (await targets.list(context))
        .filter((page) => page.page_id !== DASHBOARD_PAGE)
        .map((page) => `${page.page_id} (${clipped(page.ide_id ? page.title : page.url, MAX_LABEL_LENGTH)})`);
      const rest =
        others.length > 0 ? `Your other pages are ${others.join(", ")}.` : "ui_attach opens another page.";
      return { page_id, note: `No page_id was given, so this is about Porthole's own dashboard. ${rest}` };
    },
  };
}

import { parseAsBoolean, parseAsString, useQueryState, useQueryStates } from "nuqs";
import { useClient } from "../api/provider";
import { isAt, useNavigate } from "../shell/navigation";
import { NO_OUTPUT_PLACE, OUTPUT_PLACE } from "./output-place";

const SELECTION = { id: parseAsString, ...OUTPUT_PLACE };

interface Selection {
  selectedId: string | null;
  /** Opens a run from any view. `replace` leaves no step for the Back button. */
  select: (id: string | null, history?: "push" | "replace") => void;
}

/** Whether a narrow screen, which has one pane, shows the overview in place of the list. */
export function useOverviewPane(): [boolean, (shown: boolean) => void] {
  const [shown, setShown] = useQueryState("overview", parseAsBoolean.withDefault(false));
  return [shown, (next) => void setShown(next, { history: "push" })];
}

export function useRunSelection(): Selection {
  const { urls } = useClient();
  const navigate = useNavigate();
  const [{ id: selectedId }, setSelection] = useQueryStates(SELECTION);

  return {
    selectedId,
    select(id, history = "push") {
      if (!isAt("/processes")) return navigate(id ? urls.runPath(id) : urls.view("/processes"));
      if (id !== selectedId) void setSelection({ id, ...NO_OUTPUT_PLACE }, { history });
    },
  };
}

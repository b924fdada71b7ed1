import { usePathname } from "next/navigation";
import { parseAsBoolean, parseAsString, useQueryState, useQueryStates } from "nuqs";
import { useClient } from "../api/provider";
import { LOG_PLACE, NO_LOG_PLACE } from "../logs/place";
import { useNavigate } from "../shell/navigation";

const SELECTION = {
  id: parseAsString,
  history: parseAsString,
  line: parseAsString,
  tab: parseAsString,
  ...LOG_PLACE,
};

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
  const inProcessesView = usePathname() === "/processes";
  const [{ id: selectedId }, setSelection] = useQueryStates(SELECTION);

  return {
    selectedId,
    select(id, history = "push") {
      if (!inProcessesView) return navigate(id ? urls.runPath(id) : urls.view("/processes"));
      // A position in one run's history means nothing in another's.
      if (id !== selectedId)
        void setSelection({ id, history: null, line: null, tab: null, ...NO_LOG_PLACE }, { history });
    },
  };
}

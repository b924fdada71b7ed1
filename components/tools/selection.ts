import { parseAsString, useQueryState } from "nuqs";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { isAt, useNavigate } from "../shell/navigation";

export type Catalogue = ToolOutputs["tool_list"];
export type ToolInfo = Catalogue["tools"][number];

interface Selection {
  selectedName: string | null;
  /** Opens a tool from any view. `replace` leaves no step for the Back button. */
  select: (name: string | null, history?: "push" | "replace") => void;
}

export function useToolSelection(): Selection {
  const { urls } = useClient();
  const navigate = useNavigate();
  const [selectedName, setName] = useQueryState("tool", parseAsString);

  return {
    selectedName,
    select(name, history = "push") {
      if (!isAt("/tools")) return navigate(name ? urls.toolsPath({ tool: name }) : urls.view("/tools"));
      if (name !== selectedName) void setName(name, { history });
    },
  };
}

export function pluginName({ plugins }: Catalogue, pluginId: string): string {
  return plugins.find((plugin) => plugin.plugin_id === pluginId)?.name ?? pluginId;
}

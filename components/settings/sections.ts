import {
  Bell,
  Braces,
  Cable,
  Globe,
  KeyRound,
  Link2,
  type LucideIcon,
  Puzzle,
  ScrollText,
  UserRound,
  UsersRound,
} from "lucide-react";
import { type ToolName, useMay } from "../api/caller";

export type SectionId =
  "account" | "alerts" | "tokens" | "shares" | "people" | "audit" | "remote" | "scripts" | "plugins" | "mcp";

interface SettingsSection {
  /** Its name in the URL. */
  id: SectionId;
  label: string;
  icon: LucideIcon;
  /** It is shown to those whom the server allows this tool, so the rule on roles stands in one place. */
  needs: ToolName;
  /** In a fleet it is the hub's, whichever box is chosen. */
  atFront?: boolean;
}

const SECTIONS: SettingsSection[] = [
  { id: "account", label: "Account", icon: UserRound, needs: "account_get", atFront: true },
  { id: "alerts", label: "Alerts", icon: Bell, needs: "alert_list_devices", atFront: true },
  { id: "tokens", label: "Tokens", icon: KeyRound, needs: "token_list", atFront: true },
  { id: "shares", label: "Share links", icon: Link2, needs: "share_list" },
  { id: "people", label: "People", icon: UsersRound, needs: "user_list", atFront: true },
  { id: "audit", label: "Audit", icon: ScrollText, needs: "audit_list" },
  { id: "remote", label: "Remote access", icon: Globe, needs: "server_get_network" },
  { id: "scripts", label: "Scripts", icon: Braces, needs: "exec_get_settings" },
  { id: "plugins", label: "Plugins", icon: Puzzle, needs: "plugin_list" },
  { id: "mcp", label: "MCP servers", icon: Cable, needs: "mount_list" },
];

/** Those that the caller may use. */
export function useSections(): SettingsSection[] {
  const may = useMay();
  const mayAtFront = useMay("front");
  return SECTIONS.filter(({ needs, atFront }) => (atFront ? mayAtFront : may)(needs));
}

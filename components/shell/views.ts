import {
  Activity,
  Bot,
  Boxes,
  LayoutGrid,
  type LucideIcon,
  Plug,
  Puzzle,
  ScanSearch,
  Server,
  Settings,
  Wrench,
} from "lucide-react";

interface View {
  path: string;
  label: string;
  icon: LucideIcon;
  /** What it is for, in the palette. */
  detail: string;
}

/** A line here puts a page of pages.tsx on the rail and in the palette. */
export const VIEWS: View[] = [
  { path: "/processes", label: "Processes", icon: Activity, detail: "Runs, terminals and the overview" },
  { path: "/stacks", label: "Stacks", icon: Boxes, detail: "Services that start in order" },
  { path: "/views", label: "Views", icon: LayoutGrid, detail: "Saved grids of terminals and charts" },
  { path: "/explorer", label: "Explorer", icon: Puzzle, detail: "The plugins of the box's IDEs" },
  { path: "/tools", label: "Tools", icon: Wrench, detail: "Call any tool" },
  { path: "/inspector", label: "Inspector", icon: ScanSearch, detail: "See and drive a web page" },
  { path: "/agents", label: "Agents", icon: Bot, detail: "Chat with a coding agent" },
  { path: "/hosts", label: "Hosts", icon: Server, detail: "Load, disks, ports and the fleet" },
  { path: "/connect", label: "Connect", icon: Plug, detail: "Set up an MCP client" },
  { path: "/settings", label: "Settings", icon: Settings, detail: "People, tokens and plugins" },
];

import {
  Ban,
  Blocks,
  CircleAlert,
  CircleDashed,
  CircleX,
  Folder,
  Hourglass,
  Plug,
  Puzzle,
  Target,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { isBroken, type Dependency, type Plugin, type Point } from "./outline";

const LOOKS = {
  plugin: { Icon: Puzzle, tone: "text-accent", says: "" },
  active: { Icon: Puzzle, tone: "text-success", says: "Active" },
  asleep: { Icon: Puzzle, tone: "text-muted", says: "Inactive" },
  starting: { Icon: Hourglass, tone: "text-warning", says: "Activating" },
  warned: { Icon: TriangleAlert, tone: "text-warning", says: "Has warnings" },
  failed: { Icon: CircleX, tone: "text-danger", says: "Failed" },
  disabled: { Icon: Ban, tone: "text-muted", says: "Disabled" },
  broken: { Icon: CircleAlert, tone: "text-danger", says: "" },
  absent: { Icon: CircleDashed, tone: "text-muted", says: "" },
  platform: { Icon: Blocks, tone: "text-muted", says: "" },
  point: { Icon: Target, tone: "text-success", says: "" },
  undeclared: { Icon: CircleDashed, tone: "text-warning", says: "Not declared" },
  extension: { Icon: Plug, tone: "text-muted", says: "" },
  group: { Icon: Folder, tone: "text-muted", says: "" },
};

export type Look = keyof typeof LOOKS;

export function LookIcon({ look }: { look: Look }): ReactNode {
  const { Icon, tone, says } = LOOKS[look];
  const name = says ? { role: "img", "aria-label": says } : {};
  return <Icon className={`size-3.5 shrink-0 ${tone}`} {...name} />;
}

export function lookOfPlugin({ info: { state, activation, warnings_count } }: Plugin): Look {
  if (state === "failed" || state === "disabled") return state;
  if (warnings_count > 0) return "warned";
  if (!activation) return "plugin";
  return state === "declared" ? "asleep" : state;
}

export function lookOfPoint({ declarations }: Point): Look {
  return declarations.length > 0 ? "point" : "undeclared";
}

export function lookOfDependency(dependency: Dependency): Look {
  if (dependency.plugin) return lookOfPlugin(dependency.plugin);
  if (isBroken(dependency)) return "broken";
  return dependency.isMissing ? "absent" : "platform";
}

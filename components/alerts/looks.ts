import {
  Bot,
  CircleCheck,
  Flag,
  Gauge,
  HardDrive,
  HeartCrack,
  type LucideIcon,
  OctagonX,
  Repeat,
  ServerOff,
  ShieldQuestionMark,
  Snowflake,
} from "lucide-react";
import type { AlertType } from "@/server/plugins/alerts/schemas";

export const ALERT_LOOKS: Record<AlertType, { label: string; icon: LucideIcon; tone: string }> = {
  crash: { label: "A crash", icon: OctagonX, tone: "text-danger" },
  crash_loop: { label: "A crash loop", icon: Repeat, tone: "text-danger" },
  recovered: { label: "A recovery", icon: CircleCheck, tone: "text-success" },
  probe_failed: { label: "A failing probe", icon: HeartCrack, tone: "text-danger" },
  limit: { label: "A limit reached", icon: Gauge, tone: "text-warning" },
  disk: { label: "A disk nearly full", icon: HardDrive, tone: "text-warning" },
  host_offline: { label: "A box offline", icon: ServerOff, tone: "text-danger" },
  ide_frozen: { label: "An IDE frozen", icon: Snowflake, tone: "text-warning" },
  approval: { label: "An approval waiting", icon: ShieldQuestionMark, tone: "text-warning" },
  turn_ended: { label: "An agent's turn ended", icon: Bot, tone: "text-muted" },
  run_ended: { label: "A watched run ended", icon: Flag, tone: "text-muted" },
};

export const ALERT_TYPES = Object.keys(ALERT_LOOKS) as AlertType[];

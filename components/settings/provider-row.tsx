import { CircleCheck, CircleOff, Hourglass, OctagonX } from "lucide-react";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { PalettePart } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { FormError } from "../ui/field";
import { Switch } from "../ui/switch";

const LOOKS = {
  working: { icon: CircleCheck, tone: "text-success" },
  waiting: { icon: Hourglass, tone: "text-warning" },
  broken: { icon: OctagonX, tone: "text-danger" },
  off: { icon: CircleOff, tone: "text-muted" },
};

export interface ProviderStatus {
  label: string;
  look: keyof typeof LOOKS;
}

interface ProviderRowProps {
  name: string;
  pluginId: string;
  status: ProviderStatus;
  /** Short notes that follow the status. */
  facts: (string | undefined)[];
  toolCount: number;
  problem?: string;
  actions: ReactNode;
  onEnabledChange: (enabled: boolean) => void;
  children: ReactNode;
}

/** A plugin or a mounted server: something that provides tools, and can be switched off. */
export function ProviderRow({
  name,
  pluginId,
  status,
  facts,
  toolCount,
  problem,
  actions,
  onEnabledChange,
  children,
}: ProviderRowProps): ReactNode {
  const { urls } = useClient();
  const { icon: Icon, tone } = LOOKS[status.look];
  return (
    <li aria-label={name} className="flex flex-col gap-1.5 px-3 pt-2 pb-3">
      <div className="flex items-center gap-0.5">
        <h3 className="mr-auto font-semibold wrap-anywhere">{name}</h3>
        {actions}
        <span className="ml-2 flex">
          <Switch label={`Enable ${name}`} checked={status.look !== "off"} onChange={onEnabledChange} />
        </span>
      </div>
      <p className="-mt-1.5 flex flex-wrap gap-x-3.5 text-xs leading-5 wrap-anywhere text-muted">
        <span className={`flex items-center gap-1 font-medium ${tone}`}>
          <Icon className="size-3.5" />
          {status.label}
        </span>
        {toolCount > 0 && (
          <PalettePart name={name}>
            <Link
              href={urls.toolsPath({ plugin: pluginId })}
              className="text-accent underline underline-offset-2"
            >
              {toolCount} {toolCount === 1 ? "tool" : "tools"}
            </Link>
          </PalettePart>
        )}
        {facts.map((fact, index) => fact && <span key={index}>{fact}</span>)}
      </p>
      {problem && <FormError>{problem}</FormError>}
      {children}
    </li>
  );
}

import type { ReactNode } from "react";
import type { AlertType } from "@/server/plugins/alerts/schemas";
import { ALERT_LOOKS, ALERT_TYPES } from "../../alerts/looks";

interface EventChoiceProps {
  chosen: AlertType[];
  onChange: (chosen: AlertType[]) => void;
}

export function EventChoice({ chosen, onChange }: EventChoiceProps): ReactNode {
  const set = (type: AlertType, isOn: boolean): void =>
    onChange(ALERT_TYPES.filter((one) => (one === type ? isOn : chosen.includes(one))));
  return (
    <fieldset className="grid gap-x-4 text-xs min-[24rem]:grid-cols-2">
      <legend className="mb-1 font-medium">Events</legend>
      {ALERT_TYPES.map((type) => (
        <label key={type} className="flex min-h-6 items-center gap-2 pointer-coarse:min-h-8">
          <input
            type="checkbox"
            checked={chosen.includes(type)}
            onChange={({ target }) => set(type, target.checked)}
          />
          {ALERT_LOOKS[type].label}
        </label>
      ))}
    </fieldset>
  );
}

/** The usual choice is stored as none, so that it gains the events of later releases. */
export function unlessUsual(chosen: AlertType[], usual: AlertType[]): AlertType[] | undefined {
  return chosen.length === usual.length && usual.every((type) => chosen.includes(type)) ? undefined : chosen;
}

import { EventEmitter, once } from "node:events";
import { cappedAt } from "../../../access/can";
import type { Role } from "../../../kernel/caller";
import type { PluginContext } from "../../../kernel/plugin";
import { alertsPlugin } from "../../alerts/plugin";
import type { Services } from "../../services";

/** Hands the box's alerts to its hub, one at a time. Each rides on every beat until the hub has stored it. */
export class AlertOutbox {
  offered?: { id: string };
  readonly #receipts = new EventEmitter<{ stored: [] }>();

  constructor(context: PluginContext<Services>, maxRole: Role, beat: () => void) {
    const alerts = context.use(alertsPlugin);
    const courier = alerts.deliverTo(
      {
        id: "hub",
        // Nobody on the hub may see what takes a role above the box's cap.
        wants: ({ role }) => cappedAt(maxRole, role) === role,
        send: async (alert, signal) => {
          this.offered = alert;
          beat();
          await once(this.#receipts, "stored", { signal });
        },
      },
      alerts.notes("hub_place"),
    );
    context.onRelease(() => courier.stop());
  }

  onStored(id: string): void {
    if (id !== this.offered?.id) return;
    this.offered = undefined;
    this.#receipts.emit("stored");
  }
}

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMay } from "../api/caller";
import { useFrontClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { Code, CodeBlock } from "../ui/code";
import { Dialog } from "../ui/dialog";
import { homeFlag } from "./home-flag";

const LABEL = "Add a box";
const INIT_FLAGS = "--url tls://nats.example.com:4222 \\\n  --tls-cert fullchain.pem --tls-key privkey.pem";

/** Says how. Joining takes a shell on both machines, so the dashboard cannot do it. */
export function AddBox({ onHub }: { onHub: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const show = (): void => setOpen(true);
  const runsTheServer = useMay("front")("server_get_network");
  const { tools, cache } = useFrontClient();
  const home = homeFlag(
    useQuery(tools.server_get_network.queryOptions({}, { enabled: open }), cache).data?.home,
  );
  useCommands(
    runsTheServer ? [{ id: "host.add", group: "Hosts", label: `${LABEL}…`, icon: Plus, run: show }] : [],
  );
  if (!runsTheServer) return null;

  return (
    <>
      <Button icon={Plus} onClick={show}>
        <span className={onHub ? "max-sm:sr-only" : undefined}>{LABEL}</span>
      </Button>
      {open && (
        <Dialog title={LABEL} onClose={() => setOpen(false)}>
          <div className="flex flex-col gap-3 p-4">
            <p className="text-muted">
              Boxes dial out to a NATS server, and one of them, the hub, shows them all. Each command prints
              what to run next.
            </p>
            {!onHub && (
              <>
                <CodeBlock
                  label="Set-up command"
                  caption="Once, where nats-server is installed"
                  text={`porthole fleet init${home} ${INIT_FLAGS}`}
                />
                <p className="text-xs text-muted">
                  To try it on one machine, leave out the flags, and give each server its own{" "}
                  <Code>--home</Code> and <Code>--port</Code>.
                </p>
              </>
            )}
            <CodeBlock
              label="Command"
              caption="For each box, where the fleet was set up"
              text={`porthole fleet add${home} NAME`}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}

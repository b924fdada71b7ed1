import { useMutation } from "@tanstack/react-query";
import { OctagonX, ServerOff, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { HostInfo } from "@/server/plugins/fleet/schemas";
import { useMay } from "../api/caller";
import { useClient, useFrontClient } from "../api/provider";
import { HostDetail } from "../monitor/host-detail";
import { Link, useNavigate } from "../shell/navigation";
import { Button } from "../ui/button";
import { FormWarning } from "../ui/field";
import { EmptyState } from "../ui/states";
import { RelativeTime } from "../ui/time";

/** The chosen box, with what its fleet knows of it. */
export function BoxDetail({ host }: { host: HostInfo }): ReactNode {
  const { urls } = useClient();
  if (!host.online) return <Offline host={host} />;
  const { failing_services = [], max_role = "admin" } = host.report ?? {};
  return (
    <HostDetail name={host.name}>
      {host.problem && <FormWarning>{host.problem}</FormWarning>}
      {max_role !== "admin" && (
        <p className="text-muted">The hub's users are at most {max_role}s on this box.</p>
      )}
      {failing_services.length > 0 && (
        <ul aria-label="Failing services" className="divide-y rounded-lg border">
          {failing_services.map(({ stack_id, stack, service }) => (
            <li key={`${stack_id} ${service}`} className="flex h-9 items-center gap-2 px-3">
              <OctagonX className="size-3.5 shrink-0 text-danger" />
              <Link
                href={urls.stackPath({ id: stack_id, service })}
                className="truncate text-accent underline underline-offset-2"
              >
                {service}
              </Link>
              <span className="truncate text-muted">is failing in {stack}</span>
            </li>
          ))}
        </ul>
      )}
    </HostDetail>
  );
}

function Offline({ host }: { host: HostInfo }): ReactNode {
  const { tools, cache, urls } = useFrontClient();
  const [navigate, may] = [useNavigate(), useMay("front")];
  const forget = useMutation(
    tools.host_forget.mutationOptions({
      onSuccess: () => navigate(urls.view("/hosts"), "replace"),
      onError: ({ message }) => void toast.error(message),
    }),
    cache,
  );
  const description = (
    <>
      Last seen <RelativeTime time={host.last_seen_time} />.{" "}
      {host.problem ?? "Its processes may still be running."}
    </>
  );
  return (
    <EmptyState icon={ServerOff} title={`${host.name} is offline`} description={description}>
      {may("host_forget") && (
        <Button icon={Trash2} onClick={() => forget.mutate({ name: host.name })}>
          Forget it until it joins again
        </Button>
      )}
    </EmptyState>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { GitCompareArrows, Plug } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useMay } from "../../api/caller";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { buttonClass } from "../../ui/button-class";
import { Field, FormError, Input } from "../../ui/field";
import { formatCount } from "../../ui/format";
import { PlaceLink, toIde } from "../place";
import { Mono, Part } from "./parts";

/** What the summary offers for a running IDE only. */
export function RunningIdeOffers({ ide }: { ide: IdeInfo }): ReactNode {
  const { ide_id, install_ide_id, mcp_server } = ide;
  return (
    <>
      {install_ide_id && (
        <div>
          <PlaceLink
            to={{ ...toIde(install_ide_id), view: "compare", against: ide_id, q: "" }}
            label="What was declared and did not load?"
            className={buttonClass("secondary")}
          >
            <GitCompareArrows />
            What was declared and did not load?
          </PlaceLink>
        </div>
      )}
      {mcp_server && (
        <Part title="Its MCP server">
          <p className="mb-2 max-w-xl text-muted">
            It listens at <Mono>{mcp_server.url}</Mono>. Once it is mounted, Porthole’s agents and scripts
            have the IDE’s own tools, such as inspections and refactoring.
          </p>
          <MountOffer server={mcp_server} />
        </Part>
      )}
    </>
  );
}

function MountOffer({ server }: { server: NonNullable<IdeInfo["mcp_server"]> }): ReactNode {
  const { tools } = useClient();
  const mayMount = useMay()("mount_save");
  const [secret, setSecret] = useState("");
  const { data } = useQuery(tools.mount_list.queryOptions({}, { enabled: mayMount }));
  const save = useMutation(tools.mount_save.mutationOptions({ gcTime: 0 }));
  if (!mayMount) return <p className="text-muted">An admin can mount it.</p>;
  if (!data) return null;

  const { url, type, token } = server;
  const mounted = data.mounts.find((mount) => mount.url === url);
  if (mounted?.state === "connected") {
    return (
      <p role="status">
        Mounted as <Mono>{mounted.name}</Mono>, with {formatCount(mounted.tools.length, "tool")}.
      </p>
    );
  }
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    const name = mounted?.name ?? unusedName(server.name, data.mounts);
    save.mutate({ name, url, type, disabled: false, headers: token && { [token.header]: secret.trim() } });
  };
  const problem = save.error?.message ?? mounted?.problem;
  return (
    <form onSubmit={submit} className="flex max-w-xl flex-col items-start gap-2">
      {token && (
        <Field label="Token" hint={`The IDE keeps it in ${token.file}.`}>
          {(control) => (
            <Input
              {...control}
              type="password"
              autoComplete="off"
              required
              value={secret}
              onChange={(event) => setSecret(event.target.value)}
            />
          )}
        </Field>
      )}
      {problem && <FormError>{problem}</FormError>}
      <Button type="submit" icon={Plug} disabled={save.isPending}>
        Mount it
      </Button>
    </form>
  );
}

/** Saving under the name of another mount would replace that one. */
function unusedName(wanted: string, mounts: { name: string }[]): string {
  let name = wanted;
  for (let number = 2; mounts.some((mount) => mount.name === name); number += 1) name = `${wanted}-${number}`;
  return name;
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useClient } from "../../api/provider";
import { Link } from "../../shell/navigation";

/** Whose class a component is. A class loader or a jar that is no plugin has no place in the Explorer. */
export function Owner({ ideId, pluginId }: { ideId: string; pluginId: string }): ReactNode {
  const { tools, urls } = useClient();
  const { data } = useQuery(
    tools.arch_list_plugins.queryOptions({ ide_id: ideId, name_or_id_contains: pluginId }),
  );
  return (
    <p className="px-3 pt-2.5 text-xs text-muted">
      A class of{" "}
      {data?.plugins.some(({ id }) => id === pluginId) ? (
        <Link
          href={urls.explorerPath(`?${new URLSearchParams({ ide: ideId, plugin: pluginId })}`)}
          className="font-mono wrap-anywhere text-accent underline"
        >
          {pluginId}
        </Link>
      ) : (
        <span className="font-mono wrap-anywhere">{pluginId}</span>
      )}
    </p>
  );
}

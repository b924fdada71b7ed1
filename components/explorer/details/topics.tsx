import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useClient } from "../../api/provider";
import { Entry, List, Mono } from "./parts";

const ALL = 10_000;

/** They come after the rest of a plugin's details, since its class files must be searched. */
export function Topics({ ideId, pluginId }: { ideId: string; pluginId: string }): ReactNode {
  const { tools } = useClient();
  const { data } = useQuery(
    tools.events_list_topics.queryOptions({ ide_id: ideId, provided_by_plugin: pluginId, limit: ALL }),
  );
  return (
    <>
      <List title="Topics" items={data?.topics}>
        {({ id, listener_class_name }) => (
          <Entry note={listener_class_name && `for ${listener_class_name}`}>
            <Mono>{id}</Mono>
          </Entry>
        )}
      </List>
      <List title="Why there may be more topics" items={data?.warnings}>
        {(warning) => warning}
      </List>
    </>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useClient } from "../../api/provider";
import { Link } from "../../shell/navigation";
import { buttonClass } from "../../ui/button-class";
import { FormError } from "../../ui/field";
import { type Extension, titleOf } from "../outline";
import { TargetLink, usePlace } from "../place";
import { Body, ClassLink, Facts, Header, Part } from "./parts";
import { SourceExcerpt } from "./source";

const TOOLS_POINT = "porthole.tools";

export function ExtensionDetails({ extension }: { extension: Extension }): ReactNode {
  const { tools, urls } = useClient();
  const { plugin, point, index, className, name } = extension;
  const { id, name: provider, is_enabled } = plugin.info;
  const input = { ide_id: usePlace().place.ide, plugin_id: id, index };
  const { data, error } = useQuery(tools.arch_get_extension.queryOptions(input));
  const attributes = Object.entries(data?.additional_attributes ?? {});
  const bean = data?.implementation_class === className ? undefined : data?.implementation_class;
  const copy = className
    ? { what: "Class name", text: className }
    : { what: "Name", text: titleOf(extension) };
  return (
    <>
      <Header look="extension" title={titleOf(extension)} kind="Extension" copy={copy}>
        {point === TOOLS_POINT && (
          <Link href={urls.toolsPath({ tool: name })} className={buttonClass("secondary")}>
            Open in Tools
          </Link>
        )}
      </Header>
      <Body>
        <Facts
          facts={[
            [
              "Extends",
              <TargetLink key="point" to={{ point }}>
                {point}
              </TargetLink>,
            ],
            [
              "Provided by",
              <TargetLink key="plugin" to={{ plugin: id }}>
                {provider}
              </TargetLink>,
            ],
            ["State", !is_enabled && "Its plugin is disabled"],
            ["Registered", data?.registered_in_code && "In code"],
            ["Projects", data?.projects?.join(", ")],
            ["Class", className !== "" && <ClassLink key="class" name={className} />],
            ["Bean class", bean && <ClassLink key="bean" name={bean} />],
          ]}
        />
        {error && <FormError>{error.message}</FormError>}
        {attributes.length > 0 && (
          <Part title="Attributes">
            <Facts facts={attributes} mono />
          </Part>
        )}
        <SourceExcerpt pluginId={id} descriptor={data?.descriptor} line={data?.line} />
      </Body>
    </>
  );
}

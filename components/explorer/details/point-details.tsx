import type { ReactNode } from "react";
import type { PointInfo } from "@/server/plugins/explorer/schemas";
import { lookOfPoint } from "../icons";
import { type Point, targetOf, titleOf } from "../outline";
import { TargetLink } from "../place";
import { Body, ClassLink, Entry, Facts, Header, List, Warnings } from "./parts";
import { SourceExcerpt } from "./source";

export function PointDetails({ point }: { point: Point }): ReactNode {
  const { name, declarations, extensions } = point;
  const [first] = declarations;
  return (
    <>
      <Header
        look={lookOfPoint(point)}
        title={name}
        kind="Extension point"
        copy={{ what: "Point name", text: name }}
      />
      <Body>
        {!first && (
          <Warnings
            warnings={["No plugin of this IDE declares this point, so its extensions would not load."]}
          />
        )}
        {first?.description && <p className="max-w-3xl wrap-anywhere">{first.description}</p>}
        {declarations.map((declaration, place) => (
          <Declaration key={place} declaration={declaration} />
        ))}
        {extensions.length === 0 && <p className="text-muted">No plugin extends it.</p>}
        <List title="Extensions" items={extensions}>
          {(extension) => {
            const { id, name: provider, is_enabled } = extension.plugin.info;
            return (
              <Entry look={is_enabled ? "extension" : "disabled"}>
                <TargetLink to={targetOf(extension)}>{titleOf(extension)}</TargetLink>{" "}
                <TargetLink to={{ plugin: id }} className="text-xs text-muted hover:underline">
                  {provider}
                </TargetLink>
              </Entry>
            );
          }}
        </List>
        <SourceExcerpt
          pluginId={first?.declared_by_plugin_id}
          descriptor={first?.descriptor}
          line={first?.line}
        />
      </Body>
    </>
  );
}

function Declaration({ declaration }: { declaration: PointInfo }): ReactNode {
  const {
    declared_by_plugin_id: plugin,
    interface_or_bean_class: type,
    kind,
    area,
    is_dynamic,
  } = declaration;
  const declarer = <TargetLink to={{ plugin }}>{declaration.declared_by_plugin_name}</TargetLink>;
  const properties = (declaration.implements ?? []).map(({ property, type: wanted }): [string, ReactNode] => [
    `Type of ${property}`,
    <ClassLink key={property} name={wanted} />,
  ]);
  return (
    <Facts
      facts={[
        ["Declared by", plugin ? declarer : "The IDE, in code"],
        ["State", declaration.is_disabled && "Its plugin is disabled"],
        [kind === "INTERFACE" ? "Interface" : "Bean class", type && <ClassLink key="type" name={type} />],
        ...properties,
        ["Area", area],
        ["Projects", declaration.projects?.join(", ")],
        ["Dynamic", is_dynamic ? "yes" : "no"],
      ]}
    />
  );
}

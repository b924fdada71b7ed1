import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import { Marked } from "../../ui/marked";

/** A tag, or a Java class without its package. */
export const shortClassOf = (component: ComponentInfo): string => component.class.replace(/.*\./, "");

/** As in `button#save "Save"`, with the role where it says more than the tag. */
export function ComponentLabel({
  component,
  words = [],
}: {
  component: ComponentInfo;
  words?: string[];
}): ReactNode {
  const tag = shortClassOf(component);
  const { name, css_classes, accessible_role: role, visible, enabled } = component;
  const text = component.accessible_name ?? component.text ?? component.tool_tip_text;
  const qualifier = name ? `#${name}` : !text && css_classes ? `.${css_classes.split(/\s/)[0]}` : "";
  const notes = [role !== tag && role, !enabled && "disabled", !visible && "hidden"].filter(Boolean);
  return (
    <span
      className={clsx("flex min-w-0 grow items-baseline gap-1.5 whitespace-nowrap", !visible && "italic")}
    >
      <span className="max-w-2/3 shrink-0 truncate font-mono text-xs">
        <span className="text-service-2">{tag}</span>
        <span className={name ? "text-service-3" : "text-muted"}>
          <Marked text={qualifier} words={words} />
        </span>
      </span>{" "}
      <bdi className="truncate">
        <Marked text={text ?? ""} words={words} />
      </bdi>{" "}
      <span className="ml-auto shrink-0 text-[11px] text-muted">{notes.join(", ")}</span>
    </span>
  );
}

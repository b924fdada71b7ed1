import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { ToolOutputs } from "../api/client";
import { formatCount } from "../ui/format";
import { Heading, type ListProps, Row, Rows, shortPath } from "./parts";

export function OpenFiles({
  tabs,
  folders,
  onOpen,
}: ListProps & Pick<ToolOutputs["editor_list_tabs"], "tabs">): ReactNode {
  return (
    <div>
      <Heading title="Open files">{tabs.length > 0 ? formatCount(tabs.length, "file") : "None"}</Heading>
      <Rows label="Open files">
        {tabs.map(({ path, active, modified, project }) => {
          const short = shortPath(path, folders);
          const cut = short.lastIndexOf("/");
          return (
            <Row key={`${project} ${path}`} path={path} isCurrent={active} onChoose={() => onOpen({ path })}>
              <FileText className="mt-0.5 size-4 shrink-0 text-muted" />
              <span className="min-w-0 grow truncate">
                <span className="mr-1 font-medium">{short.slice(cut + 1)}</span>{" "}
                <span className="text-xs text-muted">{short.slice(0, Math.max(0, cut))}</span>
              </span>
              {modified && <span className="shrink-0 text-warning">Unsaved</span>}
            </Row>
          );
        })}
      </Rows>
    </div>
  );
}

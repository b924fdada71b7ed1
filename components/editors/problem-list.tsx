import { CircleX, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ToolOutputs } from "../api/client";
import { Button } from "../ui/button";
import { formatCount } from "../ui/format";
import { Heading, type ListProps, Row, Rows, shortPath } from "./parts";

const LOOKS = {
  error: { icon: CircleX, tone: "text-danger", name: "Error" },
  warning: { icon: TriangleAlert, tone: "text-warning", name: "Warning" },
  info: { icon: Info, tone: "text-accent", name: "Information" },
};

interface Props extends ListProps {
  report: ToolOutputs["code_get_problems"];
  /** Absent if no more can be shown. */
  onMore?: () => void;
}

export function ProblemList({ report, folders, onOpen, onMore }: Props): ReactNode {
  const { problems, total, warnings, covers } = report;
  return (
    <div>
      <Heading title="Problems">{total > 0 ? formatCount(total, "problem") : "None reported"}</Heading>
      {warnings.map((warning) => (
        <p key={warning} className="mb-2 text-warning">
          {warning}
        </p>
      ))}
      <Rows label="Problems">
        {problems.map(({ path, line, column, severity, message, source, code }, place) => {
          const { icon: Icon, tone, name } = LOOKS[severity];
          return (
            <Row key={place} path={path} onChoose={() => onOpen({ path, line, column })}>
              <Icon aria-label={name} className={`mt-0.5 size-4 shrink-0 ${tone}`} />
              <span className="min-w-0 wrap-anywhere">
                <span className="line-clamp-4 whitespace-pre-wrap">{message}</span>{" "}
                <span className="text-xs text-muted">
                  <span className="mr-2 font-mono">{`${shortPath(path, folders)}:${line}:${column}`}</span>{" "}
                  {[source, code].filter(Boolean).join(" ")}
                </span>
              </span>
            </Row>
          );
        })}
      </Rows>
      {total > problems.length && (
        <p className="mt-2 flex items-center gap-3 text-muted">
          The first {problems.length.toLocaleString()} are shown.
          {onMore && <Button onClick={onMore}>Show more</Button>}
        </p>
      )}
      <p className="mt-2 text-xs text-muted">{covers}</p>
    </div>
  );
}

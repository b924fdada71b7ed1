import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { type ReactNode, useId, useMemo } from "react";
import type { Problem } from "@/server/plugins/explorer/check";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useClient } from "../../api/provider";
import { Select } from "../../ui/field";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import type { Outline } from "../outline";
import { usePlace } from "../place";
import { type Finding, type Phrase, Report, ReportFrame, type ReportSection } from "./report";

const ERROR = { icon: CircleAlert, tone: "text-danger" };
const WARNING = { icon: TriangleAlert, tone: "text-warning" };

const KINDS: Record<Problem["kind"], Omit<ReportSection, "findings">> = {
  failed_plugin: { title: "Failed plugins", ...ERROR },
  missing_dependency: { title: "Missing dependencies", ...ERROR },
  disabled_dependency: { title: "Dependencies that are disabled or cannot load", ...ERROR },
  dependency_cycle: { title: "Dependency cycles", ...ERROR },
  incompatible_plugin: { title: "Incompatible plugins", ...ERROR },
  duplicate_plugin: { title: "Duplicate plugins", ...WARNING },
  duplicate_extension_point: { title: "Duplicate extension points", ...WARNING },
  undeclared_extension_point: { title: "Extensions of undeclared points", ...WARNING },
  would_break: { title: "Would not load", ...ERROR },
  would_lose_extension_point: { title: "Would lose a point that they extend", ...WARNING },
  would_lose_optional_dependency: { title: "Would lose an optional part", ...WARNING },
};

export function Check({ ide, outline }: { ide: IdeInfo; outline: Outline }): ReactNode {
  const { tools } = useClient();
  const { place, go } = usePlace();
  const { without } = place;
  const selectId = useId();
  const input = { ide_id: ide.ide_id, without_plugin_id: without ?? undefined };
  const { data, error, refetch } = useQuery(tools.arch_check.queryOptions(input));
  const sections = useMemo(() => {
    const problems = data ? [...data.problems, ...data.degraded] : [];
    const warnings = without ? [] : ide.warnings.map((warning) => warningFinding(warning, outline));
    const byKind = Object.entries(KINDS).map(([kind, look]) => ({
      ...look,
      findings: problems
        .filter((problem) => problem.kind === kind)
        .map((problem) => findingOf(problem, outline)),
    }));
    const isCut = ide.warnings_count > ide.warnings.length;
    const title = isCut
      ? `The first of ${ide.warnings_count} warnings from reading it`
      : "Warnings from reading it";
    return [{ title, ...WARNING, findings: warnings }, ...byKind];
  }, [data, without, ide, outline]);

  const controls = (
    <>
      <label htmlFor={selectId} className="shrink-0 text-muted">
        Check it
      </label>
      <Select
        id={selectId}
        value={without ?? ""}
        onChange={(event) => go({ without: event.target.value || null })}
        className="sm:w-80"
      >
        <option value="">as it is</option>
        {[...outline.plugins.values()].map(({ info: { id, name } }) => (
          <option key={id} value={id}>
            without {name === id ? id : `${name} (${id})`}
          </option>
        ))}
      </Select>
    </>
  );
  const content = (): ReactNode => {
    if (error) return <ErrorState title="The check failed" error={error} onRetry={refetch} />;
    if (!data) return <LoadingState label="Checking…" />;
    if (sections.some(({ findings }) => findings.length > 0))
      return <Report key={without} label="Problems" sections={sections} />;
    return without ? (
      <EmptyState
        icon={CircleCheck}
        title="Nothing would break"
        description={`No enabled plugin needs ${without}.`}
      />
    ) : (
      <EmptyState
        icon={CircleCheck}
        title="No problems"
        description="Every dependency is met, and every extended point is declared. Choose a plugin above to see what would break without it."
      />
    );
  };
  return <ReportFrame controls={controls}>{content()}</ReportFrame>;
}

function subjectOf(plugin: string, outline: Outline): Phrase {
  return { text: plugin, to: outline.plugins.has(plugin) ? { plugin } : undefined };
}

/** The message, less the subject that it starts with, and with the point or the other plugin as a link. */
function findingOf(problem: Problem, outline: Outline): Finding {
  const { plugin_id, extension_point_name: point, related_plugin_id: plugin } = problem;
  const message = problem.message.startsWith(`${plugin_id} `)
    ? problem.message.slice(plugin_id.length + 1)
    : problem.message;
  const link = point ? { text: point, to: { point } } : plugin && subjectOf(plugin, outline);
  const subject = subjectOf(plugin_id, outline);
  if (!link) return { subject, remarks: [[{ text: message }]] };
  const start = message.indexOf(` ${link.text}`) + 1;
  // A dependency may be written as an alias, which the message keeps.
  const line =
    start > 0
      ? [{ text: message.slice(0, start) }, link, { text: message.slice(start + link.text.length) }]
      : [{ text: `${message} See ` }, link];
  return { subject, remarks: [line] };
}

/** A plugin's warning starts with its id. */
function warningFinding(warning: string, outline: Outline): Finding {
  const [id = ""] = warning.split(": ", 1);
  if (!outline.plugins.has(id)) return { subject: { text: "The IDE" }, remarks: [[{ text: warning }]] };
  return { subject: subjectOf(id, outline), remarks: [[{ text: warning.slice(id.length + 2) }]] };
}

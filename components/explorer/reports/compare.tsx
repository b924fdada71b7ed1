import { skipToken, useQuery } from "@tanstack/react-query";
import { ArrowLeftRight, Equal, GitCompareArrows } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useClient } from "../../api/provider";
import { Select } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import { EmptyState, ErrorState } from "../../ui/states";
import { distinctName } from "../ide-picker";
import { Indexing } from "../indexing";
import { toIde, usePlace } from "../place";
import { sectionsOf, type Sides } from "./differences";
import { Report, ReportFrame } from "./report";

const MAX_MEMBERS = 10_000;

export function Compare({ ide, ides }: { ide: IdeInfo; ides: IdeInfo[] }): ReactNode {
  const { tools } = useClient();
  const { place, go } = usePlace();
  const selectId = useId();
  const others = ides.filter(({ ide_id }) => ide_id !== ide.ide_id);
  const other = others.find(({ ide_id }) => ide_id === place.against);
  const input = other
    ? { ide_id: ide.ide_id, other_ide_id: other.ide_id, members_limit: MAX_MEMBERS }
    : skipToken;
  const { data, error, refetch } = useQuery(tools.arch_diff.queryOptions(input));

  const controls = (
    <>
      <label htmlFor={selectId} className="shrink-0 text-muted">
        Compare with
      </label>
      <Select
        id={selectId}
        value={other?.ide_id ?? ""}
        onChange={(event) => go({ against: event.target.value || null })}
        className="sm:w-80"
      >
        <option value="">Choose an IDE</option>
        {others.map((option) => (
          <option key={option.ide_id} value={option.ide_id}>
            {distinctName(option, ides)}
          </option>
        ))}
      </Select>
      <IconButton
        icon={ArrowLeftRight}
        label="Swap the two"
        disabled={!other}
        onClick={() => other && go({ ...toIde(other.ide_id), against: ide.ide_id })}
      />
    </>
  );
  const content = (): ReactNode => {
    if (!other) {
      const next = others.length > 0 ? "Choose an IDE above" : "Add another IDE from the list at the top";
      return (
        <EmptyState
          icon={GitCompareArrows}
          title="Compare two IDEs"
          description={`${next} to see which plugins, extension points and extensions differ.`}
        />
      );
    }
    if (error) return <ErrorState title="They could not be compared" error={error} onRetry={refetch} />;
    if (!data) return <Indexing ide={other} />;
    const sides = [ide, other].map((side) => ({ id: side.ide_id, name: distinctName(side, ides) })) as Sides;
    const sections = sectionsOf(data, sides);
    if (sections.some(({ findings }) => findings.length > 0))
      return <Report key={other.ide_id} label="Differences" sections={sections} />;
    return (
      <EmptyState
        icon={Equal}
        title="No differences"
        description="They have the same plugins, extension points, extensions, services, listeners and actions."
      />
    );
  };
  return <ReportFrame controls={controls}>{content()}</ReportFrame>;
}

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, ChevronsLeft, Download, ScrollText, SearchX } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { type ReactNode, useRef } from "react";
import { useClient, useFrontClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { buttonClass } from "../../ui/button-class";
import { DownloadLink } from "../../ui/download-link";
import { Field, Input, Select } from "../../ui/field";
import { Section } from "../../ui/section";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { useDebounced } from "../../ui/use-debounced";
import { AuditRow } from "./audit-row";
import { DOORS, OUTCOMES } from "./labels";

const PAGE_SIZE = 50;
const MAX_TEXT_LENGTH = 200;

const text = parseAsString.withDefault("");
/** `since` is a day in this browser's time zone, and `before` an entry's id. */
const PLACE = { user: text, tool: text, outcome: text, door: text, since: text, before: text };
type Place = Record<keyof typeof PLACE, string>;

export function AuditSection(): ReactNode {
  const { tools, urls } = useClient();
  const [place, setPlace] = useQueryStates(PLACE);
  const top = useRef<HTMLDivElement>(null);
  const sinceTime = Date.parse(`${place.since}T00:00`);
  const filter = {
    user: useDebounced(place.user.trim()) || undefined,
    tool: useDebounced(place.tool.trim()) || undefined,
    outcome: place.outcome || undefined,
    door: place.door || undefined,
    since_time: sinceTime > 0 ? sinceTime : undefined,
  };
  const given = Object.entries(filter).flatMap(([name, value]) =>
    value ? [[name, String(value)] as const] : [],
  );
  const { data, error, refetch, isPlaceholderData } = useQuery(
    tools.audit_list.queryOptions(
      { ...filter, limit: PAGE_SIZE, cursor: place.before || undefined },
      { placeholderData: keepPreviousData },
    ),
  );
  // In a fleet the hub keeps the accounts. A box would refuse, and record that in the trail.
  const front = useFrontClient();
  const { data: people } = useQuery(front.tools.user_list.queryOptions({}), front.cache);
  const names = new Map(people?.users.map(({ user_id, name }) => [user_id, name]));

  const turnTo = (before = ""): void => {
    void setPlace({ before }, { history: "push" });
    top.current?.scrollIntoView({ block: "nearest" });
  };

  const entries = (): ReactNode => {
    if (!data && error)
      return <ErrorState title="The trail could not be read" error={error} onRetry={refetch} />;
    if (!data) return <LoadingState label="Loading the trail…" />;
    if (data.entries.length > 0) {
      return (
        <ul aria-label="Audit trail" className="divide-y">
          {data.entries.map((entry) => (
            <AuditRow key={entry.entry_id} entry={entry} names={names} />
          ))}
        </ul>
      );
    }
    if (given.length === 0 && !place.before)
      return (
        <EmptyState icon={ScrollText} title="Nothing yet" description="Entries appear here as they happen." />
      );
    return (
      <EmptyState
        icon={SearchX}
        title="No entries match"
        description="Try other filters, or show the whole trail."
      >
        <Button onClick={() => void setPlace(null)}>Clear filters</Button>
      </EmptyState>
    );
  };

  return (
    <Section
      title="Audit"
      description="Every change, refusal, sign-in and decision, as it happens. Commands, secrets and typed input are left out."
      actions={
        <DownloadLink
          href={urls.auditExport(Object.fromEntries(given))}
          title="Every entry that the filters match"
          className={buttonClass("secondary")}
        >
          <Download />
          Export JSON Lines
        </DownloadLink>
      }
    >
      <div ref={top} className="scroll-mt-4">
        <Filters place={place} onChange={(change) => void setPlace({ ...change, before: null })} />
      </div>
      <div className="@container overflow-hidden rounded-lg border">{entries()}</div>
      {(place.before || data?.next_cursor) && (
        <nav aria-label="Pages" className="flex justify-between">
          <Button icon={ChevronsLeft} disabled={!place.before} onClick={() => turnTo()}>
            Newest
          </Button>
          <Button
            disabled={!data?.next_cursor || isPlaceholderData}
            onClick={() => turnTo(data?.next_cursor)}
          >
            Older <ChevronRight />
          </Button>
        </nav>
      )}
    </Section>
  );
}

function Filters({
  place,
  onChange,
}: {
  place: Place;
  onChange: (change: Partial<Place>) => void;
}): ReactNode {
  const bind = (name: keyof Place) => ({
    value: place[name],
    onChange: (event: { target: { value: string } }) => onChange({ [name]: event.target.value }),
  });
  return (
    <search className="grid grid-cols-2 gap-2 lg:grid-cols-5">
      <Field label="Who">
        {(control) => (
          <Input {...control} {...bind("user")} maxLength={MAX_TEXT_LENGTH} placeholder="Person or agent" />
        )}
      </Field>
      <Field label="Action">
        {(control) => (
          <Input {...control} {...bind("tool")} maxLength={MAX_TEXT_LENGTH} placeholder="kill, sign_in…" />
        )}
      </Field>
      <Field label="Outcome">
        {(control) => (
          <Select {...control} {...bind("outcome")}>
            <Options labels={OUTCOMES} />
          </Select>
        )}
      </Field>
      <Field label="Door">
        {(control) => (
          <Select {...control} {...bind("door")}>
            <Options labels={DOORS} />
          </Select>
        )}
      </Field>
      <Field label="Since">{(control) => <Input {...control} {...bind("since")} type="date" />}</Field>
    </search>
  );
}

function Options({ labels }: { labels: Record<string, string> }): ReactNode {
  return Object.entries({ "": "Any", ...labels }).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

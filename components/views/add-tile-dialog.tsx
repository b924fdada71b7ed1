import { useQuery } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { ViewInfo } from "@/server/plugins/sharing/schemas";
import { useCaller } from "../api/caller";
import { useClient } from "../api/provider";
import { projectText, runTitle, statusLook } from "../processes/run-status";
import { stackName } from "../stacks/status";
import { useRuns } from "../processes/use-runs";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Field, FormError, Select } from "../ui/field";
import { Segmented } from "../ui/segmented";
import { NameFields, projectsWithName } from "./name-fields";
import type { ShownTile } from "./tile-grid";
import { useSaveView } from "./use-save-view";

const MAX_TILES = 24;
const MAX_LABEL_LENGTH = 80;
const KINDS = { terminal: "Terminal", chart: "Charts" };
const SOURCES = { name: "A name", service: "A service", run: "One run" };
const HINTS = {
  service: "The tile follows this service of a stack, also across restarts.",
  run: "The tile stays with this run, also after its end.",
};

interface Choice {
  key: string;
  label: string;
  subject: Partial<ShownTile>;
}

export function AddTileDialog({ view, onClose }: { view: ViewInfo; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const [kind, setKind] = useState<ShownTile["kind"]>("terminal");
  const [source, setSource] = useState<keyof typeof SOURCES>("name");
  const [name, setName] = useState("");
  const [chosenKey, setChosenKey] = useState("");
  const [chosenProject, setChosenProject] = useState("");
  const defaultProject = useCaller()?.project ?? "";
  const saving = useSaveView();
  const { alive, past, loading, error: runsError } = useRuns("all", "");
  const runs = [...alive, ...past];
  const stacks = useQuery(tools.stack_list.queryOptions({}, { staleTime: 0 }));

  const runChoices = runs.map((run): Choice => ({
    key: run.process_id,
    label: `${runTitle(run).slice(0, MAX_LABEL_LENGTH)} (${[statusLook(run).label, projectText(run), `pid ${run.pid}`].filter(Boolean).join(", ")})`,
    subject: { process_id: run.process_id },
  }));
  const serviceChoices = (stacks.data?.stacks ?? []).flatMap(({ stack_id, services, ...stack }) =>
    services.map(({ name: service }): Choice => ({
      key: `${stack_id} ${service}`,
      label: `${stackName(stack)}: ${service}`,
      subject: { stack_id, service },
    })),
  );
  const choices = source === "run" ? runChoices : serviceChoices;
  const chosen = choices.find(({ key }) => key === chosenKey);
  const projects = projectsWithName(name.trim(), runs, defaultProject);
  const project = projects.includes(chosenProject) ? chosenProject : projects[0];
  // The name's project is not known until the runs are.
  const named = name.trim() && !loading ? { name: name.trim(), project } : undefined;
  const subject = source === "name" ? named : chosen?.subject;
  const isFull = view.tiles.length >= MAX_TILES;
  const error = saving.error ?? runsError ?? stacks.error;

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    saving.save(
      { ...view, tiles: [...view.tiles, { ...subject, kind, wide: false }] },
      { onSuccess: onClose },
    );
  };

  return (
    <Dialog title="Add a tile" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          <Segmented label="What it follows" value={source} options={SOURCES} onChange={setSource} />
          {source === "name" ? (
            <NameFields
              {...{ runs, name, projects, project }}
              onName={setName}
              onProject={setChosenProject}
            />
          ) : (
            <Field label={source === "run" ? "Run" : "Service"} hint={HINTS[source]}>
              {(control) => (
                <Select
                  {...control}
                  value={chosen?.key ?? ""}
                  onChange={(event) => setChosenKey(event.target.value)}
                >
                  <option value="">{choices.length > 0 ? "Choose one" : "There are none yet"}</option>
                  {choices.map(({ key, label }) => (
                    <option key={key} value={key}>
                      {label}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
          )}
          <Segmented label="What it shows" value={kind} options={KINDS} onChange={setKind} />
          {isFull && !saving.isPending && (
            <FormError>{`A view holds ${MAX_TILES} tiles. Remove one first.`}</FormError>
          )}
          {error && <FormError>{error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!subject || isFull || saving.isPending}>
            Add
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

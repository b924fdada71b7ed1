import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { Database } from "../../store/database";
import type { Processes, TrackedRun } from "../processes/plugin";
import type { Tile, ViewInfo } from "./schemas";

const MAX_VIEWS_EACH = 200;

export interface View {
  id: string;
  ownerId: string;
  name: string;
  shared: boolean;
  tiles: Tile[];
}

/** `moved` is a tile going on to a newer run, which takes nothing away from anyone who is watching. */
export type ViewChange = "edited" | "moved";

/** The same for a tile and for the runs that it follows. */
const nameKey = (project: string | undefined, name: string | undefined): string =>
  JSON.stringify(["name", project, name]);
const serviceKey = (stackId: string | undefined, service: string | undefined): string =>
  JSON.stringify(["service", stackId, service]);
const keyOf = (tile: Tile): string =>
  tile.service ? serviceKey(tile.stack_id, tile.service) : nameKey(tile.project, tile.name);

/** The saved views, held in memory with the run that each tile shows now. */
export class Views {
  readonly #views = new Map<string, View>();
  readonly #latest = new Map<string, { id: string; startTime: number } | undefined>();

  constructor(
    private readonly database: Database,
    private readonly processes: Processes,
    private readonly onChange: (id: string, change: ViewChange) => void,
  ) {}

  async load(): Promise<void> {
    for (const { id, ownerId, name, shared, tiles } of await this.database.view.findMany()) {
      await this.#remember({ id, ownerId, name, shared, tiles: JSON.parse(tiles) as Tile[] });
    }
  }

  visibleTo(caller: Caller): View[] {
    const visible = [...this.#views.values()].filter(
      ({ shared, ownerId }) => shared || ownerId === caller.user_id,
    );
    return visible.toSorted((a, b) => a.name.localeCompare(b.name));
  }

  find(id: string): View | undefined {
    return this.#views.get(id);
  }

  /** Someone else's private view is as if it did not exist. */
  get(id: string, caller: Caller): View {
    const view = this.#views.get(id);
    if (view && (view.shared || view.ownerId === caller.user_id)) return view;
    throw new PortholeError("not_found", `There is no view with the id ${JSON.stringify(id)}.`, {
      hint: "See view_list.",
      forPeople: "There is no such view. It may have been removed.",
    });
  }

  async save(draft: Omit<View, "id"> & { id?: string }): Promise<View> {
    const owned = [...this.#views.values()].filter(({ ownerId }) => ownerId === draft.ownerId);
    if (!draft.id && owned.length >= MAX_VIEWS_EACH)
      throw new PortholeError("too_large", `You have ${MAX_VIEWS_EACH} views. Remove one first.`);
    const view = { ...draft, id: draft.id ?? newId() };
    const row = { ...view, tiles: JSON.stringify(view.tiles) };
    await this.database.view.upsert({ where: { id: view.id }, create: row, update: row });
    await this.#remember(view);
    this.onChange(view.id, "edited");
    return view;
  }

  async removeWhere(matches: (view: View) => boolean): Promise<void> {
    for (const { id } of [...this.#views.values()].filter(matches)) {
      await this.database.view.deleteMany({ where: { id } });
      this.#views.delete(id);
      this.onChange(id, "edited");
    }
  }

  shownTiles({ tiles }: View): ViewInfo["tiles"] {
    return tiles.map((tile) => ({
      ...tile,
      current_process_id: tile.process_id ?? this.#latest.get(keyOf(tile))?.id,
    }));
  }

  /** Moves the tiles that follow this run's name or service on to it, if it is their newest. */
  follow({ id, state: { label, startTime } }: TrackedRun): void {
    for (const key of [
      nameKey(label.project, label.name),
      serviceKey(label.managedBy?.id, label.managedBy?.part),
    ]) {
      const shown = this.#latest.get(key);
      if (!this.#latest.has(key) || shown?.id === id || startTime < (shown?.startTime ?? 0)) continue;
      this.#latest.set(key, { id, startTime });
      for (const view of this.#views.values())
        if (view.tiles.some((tile) => keyOf(tile) === key)) this.onChange(view.id, "moved");
    }
  }

  async #remember(view: View): Promise<void> {
    for (const tile of view.tiles) {
      const key = keyOf(tile);
      if (tile.process_id || this.#latest.has(key)) continue;
      // Known from here on, so that a run which starts during the query is not missed.
      this.#latest.set(key, undefined);
      const { stack_id: id, service: part, name, project } = tile;
      const filter = id ? { managedBy: { id, part } } : { named: { name, project } };
      const [run] = (await this.processes.list({ ...filter, include_terminated: true, max_results: 1 }))
        .processes;
      if (run && !this.#latest.get(key))
        this.#latest.set(key, { id: run.process_id, startTime: run.start_time });
    }
    this.#views.set(view.id, view);
  }
}

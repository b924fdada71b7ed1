import type { Credentials } from "../../access/credentials";
import type { Resource } from "../../kernel/caller";
import type { CredentialRow } from "../../store/database";
import { previewResource, type PreviewsApi } from "../previews/plugin";
import { processResource } from "../processes/plugin";
import { type ViewInfo, viewResource } from "./schemas";
import type { ViewChange, Views } from "./views";

/** What a link was made for. It is stored, so fields may only be added. */
export interface Grant {
  process_ids?: string[];
  view_id?: string;
  preview_id?: string;
}

export const grantOf = (row: CredentialRow): Grant => JSON.parse(row.grant ?? "{}") as Grant;

/** Keeps each share link's scope equal to what its grant shows now. A link with no scope set reaches nothing. */
export class Shares {
  constructor(
    private readonly credentials: Credentials,
    private readonly views: Views,
    private readonly previews: PreviewsApi,
  ) {}

  tilesOf({ process_ids = [], view_id = "" }: Grant): ViewInfo["tiles"] {
    const view = this.views.find(view_id);
    if (view) return this.views.shownTiles(view);
    return process_ids.map((id) => ({
      kind: "terminal",
      wide: false,
      process_id: id,
      current_process_id: id,
    }));
  }

  applyGrant(id: string, grant: Grant, change?: ViewChange): void {
    if (grant.preview_id) return this.credentials.setScope(id, [previewResource(grant.preview_id)]);
    const runs = this.tilesOf(grant).flatMap(({ current_process_id: runId }) =>
      runId ? processResource(runId) : [],
    );
    const scope: Resource[] = grant.view_id ? [viewResource(grant.view_id), ...runs] : runs;
    this.credentials.setScope(id, scope, { reconnect: change === "edited" });
  }

  applyAll(): void {
    // The server may have died between the removal of a view and that of its links.
    this.endOrphans();
    for (const { row } of this.credentials.list("share")) this.applyGrant(row.id, grantOf(row));
  }

  /** Ends the links whose view or preview has gone. */
  endOrphans(): void {
    this.credentials.endWhere((row) => {
      const { view_id: viewId, preview_id: previewId } = grantOf(row);
      if (previewId !== undefined) return !this.previews.isOpen(previewId);
      return viewId !== undefined && !this.views.find(viewId);
    });
  }

  onViewChange(viewId: string, change: ViewChange): void {
    const isOfView = (row: CredentialRow): boolean => row.type === "share" && grantOf(row).view_id === viewId;
    if (!this.views.find(viewId)) return this.endOrphans();
    for (const { row } of this.credentials.list("share"))
      if (isOfView(row)) this.applyGrant(row.id, grantOf(row), change);
  }
}

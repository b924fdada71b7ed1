/** What is stored of previews, as JSON. Within a version, fields may only be added. */
import type { Database } from "../../store/database";
import type { ManagedBy } from "../processes/plugin";

export interface PreviewRecord {
  version: 1;
  name: string;
  /** The port that it last led to. Absent until its run has opened one. */
  port?: number;
  /** Absent for a port that an admin has added. */
  run?: FollowedRun;
  /** For an added port, a digest of the program that had it then. */
  program?: string;
}

export interface FollowedRun {
  /** The latest. */
  id: string;
  /** A digest of what the runs that replace it have in common with it. */
  lineage: string;
  managedBy?: ManagedBy;
  /** The other ports that it had beside the preview's. Absent until the preview's has been seen open. */
  otherPorts?: number[];
  /** The preview's port was the one in its PORT variable. */
  wasGiven?: boolean;
  /** This run has had the preview's port, and not only an earlier one. */
  hadPort?: boolean;
  /** The port that the preview would rather have, and moves to once that is open. */
  awaitedPort?: number;
}

export async function loadRecords(database: Database): Promise<[id: string, record: PreviewRecord][]> {
  const rows = await database.preview.findMany();
  return rows.map(({ id, record }) => [id, JSON.parse(record) as PreviewRecord]);
}

export async function saveRecord(database: Database, id: string, preview: PreviewRecord): Promise<void> {
  const record = JSON.stringify(preview);
  await database.preview.upsert({ where: { id }, create: { id, record }, update: { record } });
}

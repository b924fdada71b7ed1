import { SUPERVISED_RUN } from "../../../shared/run-filter";
import type { Database } from "../../store/database";
import { fromColumns, type RunState, toColumns } from "./run-state";

/** A row's other columns, and its entries in the indexes. */
const ROW_OVERHEAD_BYTES = 600;
const REMOVABLE = { alive: false, pinTime: null };

/** The runs in the database. */
export class RunStore {
  constructor(private readonly database: Database) {}

  async save(state: RunState, diskBytes: number): Promise<void> {
    const fields = toColumns(state);
    const rowBytes = ROW_OVERHEAD_BYTES + fields.environment.length + fields.command.length;
    const columns = { ...fields, diskBytes, rowBytes };
    await this.database.run.upsert({
      where: { id: state.id },
      create: columns,
      update: columns,
      select: { id: true },
    });
  }

  async find(id: string): Promise<RunState | undefined> {
    const row = await this.database.run.findUnique({ where: { id } });
    return row ? fromColumns(row) : undefined;
  }

  async alive(): Promise<RunState[]> {
    return (await this.database.run.findMany({ where: { alive: true } })).map(fromColumns);
  }

  async pinnedIds(): Promise<string[]> {
    return (
      await this.database.run.findMany({ where: { pinTime: { not: null } }, select: { id: true } })
    ).map(({ id }) => id);
  }

  async setPinned(id: string, pinned: boolean): Promise<void> {
    await this.database.run.updateMany({ where: { id }, data: { pinTime: pinned ? Date.now() : null } });
  }

  async endedBefore(time: number, take: number): Promise<string[]> {
    // A run launched after a recent one is recent too, even if the clock was wrong when it ran.
    const firstRecent = await this.database.run.findFirst({
      where: { startTime: { gte: time, lte: Date.now() } },
      orderBy: { sequence: "asc" },
      select: { sequence: true },
    });
    const where = {
      ...REMOVABLE,
      endTime: { lt: time },
      sequence: { lt: firstRecent?.sequence },
    };
    return (await this.database.run.findMany({ where, take, select: { id: true } })).map(({ id }) => id);
  }

  async remove(ids: string[]): Promise<void> {
    await this.database.run.deleteMany({ where: { id: { in: ids } } });
    this.database.eraseDeleted();
  }

  /** The room that the runs take which are not pinned: their complete logs, and their rows. */
  async usedBytes(): Promise<{ logs: number; rows: number }> {
    const { _sum: sum } = await this.database.run.aggregate({
      where: { pinTime: null },
      _sum: { diskBytes: true, rowBytes: true },
    });
    return { logs: Number(sum.diskBytes), rows: Number(sum.rowBytes) };
  }

  /** The runs that ended longest ago, with the size of their rows. */
  async oldestRows(take: number): Promise<{ id: string; bytes: number }[]> {
    const rows = await this.database.run.findMany({
      where: REMOVABLE,
      orderBy: { endTime: "asc" },
      select: { id: true, rowBytes: true },
      take,
    });
    return rows.map(({ id, rowBytes }) => ({ id, bytes: rowBytes ?? 0 }));
  }

  /** The runs of services, in a stack or on their own, that are not among their service's `kept` latest. */
  async surplusOfServices(kept: number, take: number): Promise<string[]> {
    const rows = await this.database.$queryRaw<{ id: string }[]>`
      SELECT id FROM (
        SELECT sequence, row_number() OVER (PARTITION BY managerId, managerPart ORDER BY sequence DESC) AS place
        FROM Run WHERE managerId IS NOT NULL
      ) JOIN Run USING (sequence)
      WHERE place > ${kept} AND managerType IN ('stack', ${SUPERVISED_RUN}) AND NOT alive AND pinTime IS NULL LIMIT ${take}`;
    return rows.map(({ id }) => id);
  }

  /** Those of `ids` that are runs. */
  async known(ids: string[]): Promise<Set<string>> {
    const rows = await this.database.run.findMany({ where: { id: { in: ids } }, select: { id: true } });
    return new Set(rows.map(({ id }) => id));
  }

  /** Complete logs, those that ended longest ago first. */
  async oldestLogs(take: number): Promise<{ id: string; bytes: number }[]> {
    const rows = await this.database.run.findMany({
      where: { diskBytes: { gt: 0 }, pinTime: null },
      orderBy: { endTime: "asc" },
      select: { id: true, diskBytes: true },
      take,
    });
    return rows.map(({ id, diskBytes }) => ({ id, bytes: Number(diskBytes) }));
  }

  async markLogsRemoved(ids: string[]): Promise<void> {
    await this.database.run.updateMany({ where: { id: { in: ids } }, data: { diskBytes: 0 } });
  }
}

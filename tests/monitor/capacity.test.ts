import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { CpuMeter } from "../../server/system/cpu-use";
import { DiskReader } from "../../server/system/disks";
import { findProgram } from "../../server/system/find-program";
import { memoryUse } from "../../server/system/memory-use";
import { readMounts } from "../../server/system/mounts";
import { procTable } from "../../server/system/process-table";
import { startPorthole } from "../support/porthole";

const MB = 1024 * 1024;
const GB = 1024 * MB;
const V1_UNLIMITED = "9223372036854771712";

const scratch = mkdtempSync(join(tmpdir(), "porthole-test-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Each is `DEVICE ROOT PATH OPTIONS TYPE SOURCE [SHARED_OPTIONS [PARENT]]`. Ids count from 1, which is the usual parent. */
const mountinfo = (...mounts: string[]) =>
  mounts
    .map((mount, index) => {
      const [device, root, path, options, type, source, shared = "rw", parent = index === 0 ? 0 : 1] =
        mount.split(" ");
      return `${index + 1} ${parent} ${device} ${root} ${path} ${options} shared:1 - ${type} ${source} ${shared}\n`;
    })
    .join("");
const ROOT_DISK = "8:1 / / rw ext4 /dev/sda1";
const unified = (root = "/") => `0:26 ${root} /cg rw cgroup2 cgroup2`;
const legacy = (controllers: string, root = "/") =>
  `0:27 ${root} /${controllers} rw cgroup cgroup rw,${controllers}`;
const procStat = (...cores: string[]) =>
  `cpu  1 1 1 1\n${cores.map((times, id) => `cpu${id} ${times}\n`).join("")}intr 5\n`;
const FRESH = "0 0 0 0 0 0 0 0 0 0";

/** The kernel's files on a machine with 4 cores, and 16 GB of which 6 are in use. */
function machine(files: Record<string, string | number> = {}) {
  const root = mkdtempSync(join(scratch, "system-"));
  const meter = new CpuMeter(root);
  let clock = 0;
  const write = (changed: typeof files) => {
    for (const [path, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), `${text}\n`);
    }
  };
  write({
    "proc/stat": procStat(FRESH, FRESH, FRESH, FRESH),
    "proc/meminfo": `MemTotal: ${16 * MB} kB\nMemFree: ${MB} kB\nMemAvailable: ${10 * MB} kB`,
    "proc/self/status": "Cpus_allowed:\tff\nCpus_allowed_list:\t0-63",
    "proc/self/cgroup": "0::/pod/app",
    "proc/self/mountinfo": mountinfo(ROOT_DISK, unified()),
    ...files,
  });
  meter.read(readMounts(root), clock);
  return {
    mounts: readMounts(root),
    /** A reading one second after the last. */
    cpu(changed = {}) {
      write(changed);
      return meter.read(readMounts(root), (clock += 1000));
    },
    memory(changed = {}) {
      write(changed);
      const { usedBytes, totalBytes } = memoryUse(readMounts(root), root);
      return `${usedBytes / MB} of ${totalBytes / MB}`;
    },
  };
}

describe("CPU", () => {
  test.each([
    ["waiting for a disk is idle", "10 0 0 0 90 0 0 0 0 0", 0.1],
    ["interrupts are busy", "0 0 0 70 0 10 20 0 0 0", 0.3],
    ["stolen time is busy", "10 0 0 50 0 0 0 40 0 0", 0.5],
    ["a guest's time counts once", "30 10 0 60 0 0 0 0 30 10", 0.4],
    ["an old kernel has fewer columns", "20 0 5 75", 0.25],
  ])("%s", (_, times, busy) => {
    const stat = procStat(times, times, times, times);
    expect(machine().cpu({ "proc/stat": stat })).toEqual({ cores: 4, machineCores: 4, busy });
  });

  test("time that the kernel moves from iowait to idle changes nothing", () => {
    const box = machine({ "proc/stat": procStat("0 0 0 0 50") });
    expect(box.cpu({ "proc/stat": procStat("50 0 0 80 20") }).busy).toBe(0.5);
  });

  test("only the cores that may be used count, also when they change", () => {
    const after = (ticks) => procStat(`${ticks} 0 0 0`, `0 0 0 ${ticks}`, `${ticks} 0 0 0`, `${ticks} 0 0 0`);
    const box = machine({ "proc/self/status": "Cpus_allowed_list:\t0,2-3,8-11" });
    expect(box.cpu({ "proc/stat": after(100) })).toEqual({ cores: 3, machineCores: 4, busy: 1 });
    const moved = { "proc/stat": after(200), "proc/self/status": "Cpus_allowed_list:\t1" };
    expect(box.cpu(moved)).toEqual({ cores: 1, machineCores: 4, busy: 0 });
  });

  test("LXC's cores are all the container's, whatever their numbers", () => {
    const box = machine({
      "proc/self/status": "Cpus_allowed_list:\t3-6",
      "proc/self/mountinfo": mountinfo(ROOT_DISK, "0:40 /proc/stat /proc/stat rw fuse.lxcfs lxcfs"),
    });
    expect(box.cpu().cores).toBe(4);
  });

  test("the least quota on any ancestor holds, and all who share it count", () => {
    const box = machine({
      "cg/pod/cpu.max": "25000 50000",
      "cg/pod/cpu.stat": "usage_usec 1000000",
      "cg/pod/app/cpu.max": "150000 100000",
      "cg/pod/app/cpu.stat": "usage_usec 0",
    });
    expect(box.cpu({ "cg/pod/cpu.stat": "usage_usec 1400000" })).toEqual({
      cores: 0.5,
      machineCores: 4,
      busy: 0.8,
    });
    expect(box.cpu({ "cg/pod/cpu.stat": "usage_usec 9000000" }).busy).toBe(1);
    expect(box.cpu({ "cg/pod/cpu.max": "max 100000" }).cores).toBe(1.5);
    expect(box.cpu({ "cg/pod/app/cpu.stat": "usage_usec 750000" }).busy).toBe(0.5);
    expect(box.cpu({ "proc/self/status": "Cpus_allowed_list:\t2" }).cores).toBe(1);
  });

  test.each([
    [
      "together",
      "3:cpu,cpuacct:/docker/a",
      [legacy("cpu,cpuacct", "/docker/a")],
      "cpu,cpuacct",
      "cpu,cpuacct",
    ],
    [
      "apart",
      "3:cpuacct:/a\n2:cpuset:/\n1:cpu:/a",
      ["cpuset", "cpuacct", "cpu"].map((name) => legacy(name)),
      "cpu/a",
      "cpuacct/a",
    ],
  ])("version 1, with its controllers mounted %s", (_, memberships, mounts, quota, account) => {
    const box = machine({
      "proc/self/cgroup": `${memberships}\n0::/`,
      "proc/self/mountinfo": mountinfo(ROOT_DISK, unified(), ...mounts),
      [`${quota}/cpu.cfs_quota_us`]: 250_000,
      [`${quota}/cpu.cfs_period_us`]: 100_000,
      [`${account}/cpuacct.usage`]: 0,
    });
    expect(box.cpu({ [`${account}/cpuacct.usage`]: 5e8 })).toMatchObject({ cores: 2.5, busy: 0.2 });
    expect(box.cpu({ [`${quota}/cpu.cfs_quota_us`]: -1 }).cores).toBe(4);
  });

  test.runIf(process.platform === "linux")(
    "a quota with no account of its time is measured by its processes",
    () => {
      const box = machine({
        "proc/self/cgroup": "2:cpuacct:/\n1:cpu:/a",
        "proc/self/mountinfo": mountinfo(ROOT_DISK, legacy("cpu"), legacy("cpuacct")),
        "cpu/a/cpu.cfs_quota_us": 200_000,
        "cpu/a/cpu.cfs_period_us": 100_000,
        "cpu/a/below/cgroup.procs": process.pid,
        "cpuacct/cpuacct.usage": 0,
      });
      const spentMs = () => procTable.find(process.pid).cpuMs;
      for (const until = spentMs() + 50; spentMs() < until;);
      expect(box.cpu().busy).toBeGreaterThanOrEqual(50 / 2000);
    },
  );
});

describe("memory", () => {
  const group = (path: string, max: number | string, current: number) => ({
    [`${path}/memory.max`]: max,
    [`${path}/memory.current`]: current,
  });

  test("without a limit that can be reached, it is the machine's", () => {
    expect(machine(group("cg/pod/app", "max", GB)).memory()).toBe("6144 of 16384");
    expect(machine(group("cg/pod/app", 64 * GB, GB)).memory()).toBe("6144 of 16384");
  });

  test("what ZFS would give back is not in use", () => {
    const stats = `name type data\nc_min     4    ${GB}\nsize      4    ${5 * GB}\nhdr_size  4    7`;
    expect(machine({ "proc/spl/kstat/zfs/arcstats": stats }).memory()).toBe("2048 of 16384");
  });

  test("use is that of the group with the least limit, as limits come and go", () => {
    const box = machine({ ...group("cg/pod", GB, 700 * MB), ...group("cg/pod/app", 2 * GB, 100 * MB) });
    expect(box.memory()).toBe("700 of 1024");
    expect(box.memory({ "cg/pod/app/memory.max": GB })).toBe("700 of 1024");
    expect(box.memory({ "cg/pod/app/memory.high": 512 * MB })).toBe("100 of 512");
    expect(box.memory({ "cg/pod/app/memory.current": 600 * MB })).toBe("512 of 512");
    expect(box.memory({ "proc/self/cgroup": "0::/elsewhere" })).toBe("6144 of 16384");
  });

  test("caches that can be dropped are left out, and a tmpfs is not one", () => {
    const stat = { file: 700, shmem: 200, inactive_file: 300, active_file: 200, slab_reclaimable: 50 };
    const lines = Object.entries(stat).map(([key, megabytes]) => `${key} ${megabytes * MB}`);
    const box = machine({
      ...group("cg/pod/app", GB, 1000 * MB),
      "cg/pod/app/memory.stat": lines.join("\n"),
    });
    expect(box.memory()).toBe("450 of 1024");
  });

  test.each([
    ["a namespace of its own", "/", [unified()], "cg"],
    ["a group below its namespace's root", "/init.scope", [unified()], "cg"],
    ["only its own part mounted", "/docker/a", [unified("/docker/a")], "cg"],
    ["a mount from outside its namespace", "/", [unified("/../..")], "cg/pod/app"],
    ["a new mount over the host's", "/", [unified("/../.."), `${unified()} rw 2`], "cg"],
    ["a colon and a space in its names", "/a b/c:d", [unified(String.raw`/a\040b`)], "cg/c:d"],
  ])("the limit is found with %s", (_, own, mounts, path) => {
    const box = machine({
      "proc/self/cgroup": `0::${own}`,
      "proc/self/mountinfo": mountinfo(ROOT_DISK, ...mounts),
      ...group("cg/other/app", MB, MB),
      ...group(path, GB, 100 * MB),
      [`${path}/cgroup.procs`]: process.pid,
    });
    expect(box.memory()).toBe("100 of 1024");
  });

  test.each([
    ["/../beside", "/"],
    ["/docker/ab", "/docker/a"],
  ])("a process in %s is not held by the group at %s", (own, root) => {
    const files = {
      "proc/self/cgroup": `0::${own}`,
      "proc/self/mountinfo": mountinfo(ROOT_DISK, unified(root)),
    };
    expect(machine({ ...files, ...group("cg", GB, MB) }).memory()).toBe("6144 of 16384");
  });

  test("version 1, with a limit that can be seen and one that is further up", () => {
    const stat = (limit) =>
      `inactive_file 0\nhierarchical_memory_limit ${limit}\ntotal_inactive_file ${100 * MB}`;
    const box = machine({
      "proc/self/cgroup": "4:memory:/pod/app\n0::/",
      "proc/self/mountinfo": mountinfo(ROOT_DISK, unified(), legacy("memory", "/pod/app")),
      "memory/memory.limit_in_bytes": V1_UNLIMITED,
      "memory/memory.usage_in_bytes": 300 * MB,
      "memory/memory.stat": stat(V1_UNLIMITED),
    });
    expect(box.memory()).toBe("6144 of 16384");
    expect(box.memory({ "memory/memory.stat": stat(GB) })).toBe("200 of 1024");
    const own = { "memory/memory.limit_in_bytes": 512 * MB, "memory/memory.stat": stat(512 * MB) };
    expect(box.memory(own)).toBe("200 of 512");
  });
});

describe("disks", () => {
  const space = (used: number, free: number) => ({
    totalBytes: used + free,
    usedBytes: used,
    freeBytes: free,
  });
  const mountsOf = (...mounts: string[]) => machine({ "proc/self/mountinfo": mountinfo(...mounts) }).mounts;
  const listed = async (reader: DiskReader, mounts) =>
    (await reader.read(mounts)).map(
      ({ path, usedBytes, totalBytes }) => `${path} ${usedBytes}/${totalBytes}`,
    );
  const disksOf = (mounts: string[], spaces = {}) =>
    listed(
      new DiskReader(async (path) => (path in spaces ? spaces[path] : space(1, 9))),
      mountsOf(...mounts),
    );

  test("each local disk that can be written to is listed once, at its own mount", async () => {
    const mounts = [
      "0:30 /@ / rw btrfs /dev/sda2",
      "0:30 /@home /home rw btrfs /dev/sda2",
      "8:17 /projects /p rw xfs /dev/sdb1",
      String.raw`8:17 / /mnt/my\040disk\134040 rw xfs /dev/sdb1`,
      "8:33 / /media/usb rw fuseblk /dev/sdc1",
      "7:0 / /snap/core ro squashfs /dev/loop0 ro",
      "8:49 / /broken rw ext4 /dev/sdd1 ro",
      "0:50 / /run rw tmpfs tmpfs",
      "0:51 / /net rw nfs4 server:/export",
      "0:52 / /cloud rw fuse.rclone /dev/fuse",
      "0:53 / /var/lib/docker/merged rw overlay overlay",
    ];
    expect(await disksOf(mounts)).toEqual(["/ 1/10", "/media/usb 1/10", String.raw`/mnt/my disk\040 1/10`]);
  });

  test("a disk that another mount covers is left out", async () => {
    const mounts = [
      ROOT_DISK,
      "8:17 / /data rw ext4 /dev/sdb1",
      "0:51 / /data rw nfs4 server:/export rw 2",
      "8:33 / /mnt/old rw ext4 /dev/sdc1",
      "0:50 / /mnt rw tmpfs tmpfs",
      "8:49 / /mnt/new rw ext4 /dev/sdd1 rw 5",
    ];
    expect(await disksOf(mounts)).toEqual(["/ 1/10", "/mnt/new 1/10"]);
  });

  test("a container has its root, and the volumes that are on other disks", async () => {
    const mounts = [
      "0:60 / / rw overlay overlay",
      "8:1 /volumes/a /cache rw ext4 /dev/sda1",
      "8:17 /hosts /etc/hosts rw ext4 /dev/sdb1",
      "8:17 /home/me /workspaces/app rw ext4 /dev/sdb1",
    ];
    const spaces = { "/": space(300, 700), "/cache": space(301, 699), "/etc/hosts": undefined };
    expect(await disksOf(mounts, spaces)).toEqual(["/ 300/1000", "/workspaces/app 1/10"]);
  });

  test("a root that is a read-only image is not a full disk", async () => {
    const mounts = ["7:0 / / ro squashfs /dev/loop0 ro", "8:1 / /var rw ext4 /dev/sda1"];
    expect(await disksOf(mounts, { "/": space(5, 0) })).toEqual(["/var 1/10"]);
    expect(await disksOf([ROOT_DISK], { "/": space(5, 0) })).toEqual(["/ 5/5"]);
  });

  test("a ZFS pool is one disk, and a dataset with a quota is another", async () => {
    const mounts = [
      "0:30 / / rw zfs rpool/ROOT/os",
      "0:31 / /home rw zfs rpool/home",
      "0:31 /me /srv/me rw zfs rpool/home",
      "0:32 / /var/log rw zfs rpool/log",
      "0:33 / /tank rw zfs tank",
    ];
    const spaces = {
      "/": space(50, 100),
      "/home": space(850, 100),
      "/var/log": space(9, 1),
      "/tank": space(1, 100),
    };
    expect(await disksOf(mounts, spaces)).toEqual(["/ 900/1000", "/tank 1/101", "/var/log 9/10"]);
  });

  test("a disk that hangs holds up no other, and is not asked again until it answers", async () => {
    const mounts = mountsOf("0:51 / / rw nfs4 server:/root", "8:17 / /data rw ext4 /dev/sdb1");
    const asked = [];
    let answer;
    const late = new Promise((resolve) => (answer = resolve));
    const reader = new DiskReader(async (path) => (asked.push(path), path === "/" ? late : space(1, 9)), 1);
    expect([await listed(reader, mounts), await listed(reader, mounts)]).toEqual([
      ["/data 1/10"],
      ["/data 1/10"],
    ]);
    expect(asked).toEqual(["/", "/data", "/data"]);
    answer(space(2, 8));
    await expect.poll(() => listed(reader, mounts)).toEqual(["/ 2/10", "/data 1/10"]);
  });

  test("disks that hang never take all of Node's threads", async () => {
    let calls = 0;
    const mounts = mountsOf(ROOT_DISK, ...[2, 3, 4, 5].map((n) => `8:${n} / /d${n} rw ext4 /dev/sda${n}`));
    await new DiskReader(() => new Promise(() => (calls += 1)), 1).read(mounts);
    expect(calls).toBe(2);
  });

  test("a real folder has its file system's size, and a real file is no disk", async () => {
    const file = join(scratch, "hosts");
    writeFileSync(file, "");
    const mounts = mountsOf(
      ROOT_DISK,
      `8:2 /hosts ${file} rw ext4 /dev/sda2`,
      `8:3 / ${dirname(file)}/. rw ext4 /dev/sda3`,
    );
    const { blocks, bsize } = statfsSync(scratch);
    expect((await new DiskReader().read(mounts)).filter(({ path }) => path !== "/")).toMatchObject([
      { path: `${scratch}/.`, totalBytes: blocks * bsize },
    ]);
  });
});

test.runIf(findProgram("taskset"))("a running server follows its affinity", async () => {
  await using porthole = await startPorthole();
  const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"));
  execFileSync("taskset", ["-cp", core, String(JSON.parse(porthole.read("server.json")).pid)]);
  const metrics = () => porthole.call("host_get_metrics", { max_processes: 0 });
  await expect.poll(async () => (await metrics()).cores).toBe(1);
  const { cpu_limit_cores = 1 } = await metrics();
  expect(await (await porthole.fetch("/metrics")).text()).toContain(
    `\nporthole_host_cores ${cpu_limit_cores}\n`,
  );
});

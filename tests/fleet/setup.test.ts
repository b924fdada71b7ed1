import { randomBytes } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { connect } from "@nats-io/transport-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { writeCertificate } from "../support/certificate";
import { Fleet, on } from "../support/fleet";

describe("with the credentials that `porthole fleet` writes", () => {
  const fleet = new Fleet();
  let joinAdvice = "";
  beforeAll(async () => {
    await fleet.start();
    joinAdvice = fleet.command("add", "Eve");
    await fleet.addBox("ada");
  });
  afterAll(() => fleet[Symbol.asyncDispose]());

  test("`add` prints the join command, keeps a box's password, and `init` overwrites nothing", () => {
    const file = fleet.credentialsOf("eve");
    expect(joinAdvice).toContain(`porthole serve --nats ${fleet.url} --name eve --credentials ${file}`);
    for (const secret of [file, join(fleet.directory, "users.conf")])
      expect(statSync(secret).mode & 0o777).toBe(0o600);
    const before = readFileSync(file, "utf8");
    fleet.command("add", "eve");
    expect(readFileSync(file, "utf8")).toBe(before);
    expect(() => fleet.command("init")).toThrow("exists, and was left as it is");
    for (const name of ["a.b", "*", "../x", "hub"]) expect(() => fleet.command("add", name)).toThrow(/name/);
  });

  test("a box can neither call nor overhear another box, nor pose as the hub", async () => {
    const { user, pass } = JSON.parse(readFileSync(fleet.credentialsOf("eve"), "utf8"));
    await expect(connect({ servers: fleet.url })).rejects.toThrow(/Authorization/);
    await using eve = await connect({ servers: fleet.url, user, pass });
    const [refused, heard] = [[], []];
    void (async () => {
      for await (const status of eve.status())
        if (status.type === "error") refused.push(`${status.error.operation} ${status.error.subject}`);
    })();
    const overhear = [">", "ph.to.ada.>", "ph.from.ada.>", "ph.to.*.>", "ph.from.*.beat"];
    const speak = ["ph.to.ada.any", "ph.from.ada.beat", "ph.to.eve.any"];
    for (const subject of overhear)
      eve.subscribe(subject, { callback: (error, message) => error ?? heard.push(message.subject) });
    for (const subject of speak) eve.publish(subject, '{"type":"refuse","reason":"forged"}\n');

    // A forged reply address would have the hub speak for it.
    const { report } = await fleet.host("ada");
    const beat = { protocol: 1, instance: "eve1", roster: "", report };
    await using watcher = await connect({
      servers: fleet.url,
      ...JSON.parse(readFileSync(fleet.credentialsOf("ada"), "utf8")),
      tls: null,
    });
    watcher.subscribe("ph.to.ada.forged", { callback: (_error, message) => heard.push(message.subject) });
    await watcher.flush();
    eve.publish("ph.from.eve.beat", `${JSON.stringify(beat)}\n`, { reply: "ph.to.ada.forged" });
    await fleet.until("eve", { online: true });

    await fleet.hub.call("whoami", {}, on("ada"));
    await Promise.all([eve.flush(), watcher.flush()]);
    expect(refused).toEqual([
      ...overhear.map((subject) => `subscription ${subject}`),
      ...speak.map((subject) => `publish ${subject}`),
    ]);
    expect(heard).toEqual([]);
    await Promise.all([eve.close(), watcher.close()]);
  });

  test("a box of another protocol version is refused, and listed with the cause", async () => {
    fleet.command("add", "newer");
    await fleet.reloadNats();
    const { user, pass } = JSON.parse(readFileSync(fleet.credentialsOf("newer"), "utf8"));
    const newer = await connect({ servers: fleet.url, user, pass });
    for (const message of ["junk", '{"protocol":2,"instance":"x"}\n'])
      newer.publish("ph.from.newer.beat", message);
    await newer.drain();
    await expect
      .poll(() => fleet.host("newer"))
      .toMatchObject({ online: false, problem: expect.stringContaining("version 2") });
  });

  test("flags and files that do not fit are refused with the cause", async () => {
    const [eve, hub] = [fleet.credentialsOf("eve"), join(fleet.directory, "hub.json")];
    const nats = ["--nats", fleet.url];
    const cut = join(fleet.directory, "cut.txt");
    writeFileSync(cut, readFileSync(eve, "utf8").slice(0, 80));
    const cases = [
      [["--hub"], "need --nats URL"],
      [["--nats", "nats://0.0.0.0:1"], "A NATS beyond loopback needs --credentials"],
      [["--nats", "nats://me:secret@127.0.0.1:1"], "must hold no password"],
      [["--nats", "http://127.0.0.1:1"], "is not a NATS URL"],
      [[...nats, "--name", "a.b"], "Invalid --name"],
      [[...nats, "--name", "ada", "--credentials", eve], "is for the box eve"],
      [[...nats, "--hub", "--credentials", eve], "holds the credentials of a box"],
      [[...nats, "--credentials", hub], "Add --hub"],
      [[...nats, "--credentials", cut], "is not whole, valid JSON"],
    ];
    const server = fleet.server({});
    for (const [args, cause] of cases)
      expect(await server.cli(["serve", "--port", "0"].concat(args))).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(cause),
      });
  });

  test("a file that was saved on Windows works until its box is removed, whatever copies are left", async () => {
    fleet.command("add", "win");
    await fleet.reloadNats();
    const copy = fleet.credentialsOf("win-backup");
    writeFileSync(
      copy,
      `\uFEFF// Keep secret\n${readFileSync(fleet.credentialsOf("win"), "utf8")}\n`.replaceAll("\n", "\r\n"),
    );
    const box = await fleet
      .server({ args: ["--nats", fleet.url.toUpperCase(), "--credentials", copy] })
      .start();
    await fleet.until("win", { online: true });
    fleet.command("remove", "win");
    await fleet.reloadNats();
    await expect.poll(() => box.printed).toContain("it refused the credentials");
  });
});

test("over TLS a box joins, and one that does not trust the certificate does not", async () => {
  await using fleet = new Fleet();
  const [cert, key] = [join(fleet.directory, "cert.pem"), join(fleet.directory, "key.pem")];
  writeCertificate({ cert, key }, "IP:127.0.0.1");
  const bundle = join(fleet.directory, "bundle.pem");
  const parts = ["\uFEFF# Ours is last", rootCertificates[0], readFileSync(key), readFileSync(cert)];
  writeFileSync(bundle, parts.join("\n").replaceAll("\n", "\r\n"));
  await fleet.start({ initFlags: ["--tls-cert", cert, "--tls-key", key, "--tls-ca", bundle] });
  const box = await fleet.addBox("ada");
  expect(readFileSync(fleet.credentialsOf("ada"), "utf8")).not.toContain("PRIVATE KEY");
  expect((await fleet.hub.call("whoami", {}, on("ada"))).project).toBe(box.project);

  const wary = join(fleet.directory, "wary.txt");
  writeFileSync(
    wary,
    JSON.stringify({ ...JSON.parse(readFileSync(fleet.credentialsOf("ada"), "utf8")), ca: undefined }),
  );
  const other = await fleet.server({ args: ["--nats", fleet.url, "--credentials", wary] }).start();
  await expect.poll(() => other.printed).toMatch(/self.signed certificate/);

  // The password must not go to whoever answers without TLS.
  await fleet.killNats();
  await fleet.startNats(["-a", "127.0.0.1", "-p", String(fleet.port)]);
  await expect.poll(() => box.printed).toContain("it does not offer TLS");
});

test("a NATS without authentication serves on loopback, with a warning", async () => {
  await using fleet = new Fleet();
  const { hub, port } = await fleet.startOpen();
  const box = await fleet.server({ args: ["--nats", `localhost:${port}`, "--name", "ada"] }).start();
  expect((await hub.call("whoami", {}, on("ada"))).project).toBe(box.project);
  expect(box.printed).toContain("any account on this machine can act as the hub");
  expect(box.printed).toContain("Connected to NATS as ");
  await expect(
    fleet.server({ args: ["--nats", `localhost:${port}`, "--name", "front"] }).start(),
  ).rejects.toThrow("The hub itself is named front");

  // This address leads to the same nats-server, and does not count as loopback.
  fleet.command("init");
  const args = [
    "--nats",
    `nats://0.0.0.0:${port}`,
    "--hub",
    "--credentials",
    join(fleet.directory, "hub.json"),
  ];
  const wary = await fleet.server({ args }).start();
  expect((await wary.call("host_list")).hosts).toMatchObject([
    { problem: expect.stringContaining("it asks for no credentials") },
  ]);
});

test.each([128 * 1024, 8 * 1024])(
  "large calls and downloads get through a NATS whose max_payload is %i bytes",
  async (maxPayload) => {
    await using fleet = await new Fleet().start({ natsConfig: `max_payload: ${maxPayload}\n` });
    const box = await fleet.addBox("ada");
    const payload = randomBytes(2_000_000);
    writeFileSync(join(box.project, "payload"), payload);
    const { process_id } = await box.run("cat payload");
    expect((await fleet.hub.download(process_id, "?host=ada")).equals(payload)).toBe(true);

    const counting = await box.launch("wc -c");
    const input = { process_id: counting, input_data: "x".repeat(600_000), close_stdin: true };
    await fleet.hub.call("write_process_input", input, on("ada"));
    await expect.poll(async () => String(await box.download(counting))).toBe("600000\n");
  },
);

test("a max_payload that is too small for a box's report is named as the cause", async () => {
  await using fleet = await new Fleet().start({ natsConfig: "max_payload: 200\n" });
  fleet.command("add", "ada");
  await fleet.reloadNats();
  const args = ["--nats", fleet.url, "--credentials", fleet.credentialsOf("ada")];
  const box = await fleet.server({ args }).start();
  await expect.poll(() => box.printed).toContain("Raise max_payload");
});

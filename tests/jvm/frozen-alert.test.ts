import { expect, test } from "vitest";
import { startJava, startXvfb } from "../support/java";
import { startPorthole } from "../support/porthole";
import { startReceiver } from "../support/receiver";

test("a long freeze alerts once, and so does its end", async () => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config(["ide_frozen", "recovered"]) });
  await using xvfb = await startXvfb();
  await using jvm = await startJava("Patient", { display: xvfb.display });
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });

  await jvm.tell("freeze", "frozen");
  const { url } = await receiver.alert("is frozen");
  expect(Object.fromEntries(new URL(url).searchParams)).toEqual({ ide: ide_id, view: "health" });
  await porthole.crash();
  await porthole.start();
  await jvm.tell("thaw", "thawed");
  await receiver.alert("responds again");
  expect(receiver.alerts.map(({ type }) => type)).toEqual(["ide_frozen", "recovered"]);
});

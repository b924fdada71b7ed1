import { expect, test } from "vitest";
import { onPage } from "../inspector/support";
import { startJava, startXvfb } from "../support/java";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

test("a button that is none of Swing's has its text, and an unknown field does not", async () => {
  await using xvfb = await startXvfb();
  await using jvm = await startJava("HomeMade", { display: xvfb.display });
  const page = onPage(porthole, (await porthole.call("ide_attach", { pid: jvm.pid })).page_id);
  const controls = await page.find("//ActionButton | //Spoken | //PinPad");
  expect(controls.map(({ text }) => text)).toEqual(["Run", "Stop", undefined]);
});

import { expect, test } from "vitest";
import { withLightChromium } from "../support/chromium";
import { Fleet, on } from "../support/fleet";
import { addPerson, bearer } from "../support/team";
import { onPage, pageCredentials } from "../inspector/support";

test("a hub's user inspects a box's dashboard in their role there, until their token is revoked", async () => {
  await using fleet = new Fleet(withLightChromium());
  const { hub } = await fleet.start();
  const box = await fleet.addBox("box", { args: ["--hub-role", "operator"] });
  const { token, token_id } = await addPerson(hub, "visitor", "admin");
  const headers = { ...on("box"), ...bearer(token) };
  const page = onPage({
    call: (tool, input) => hub.call(tool, input, headers),
    tryCall: (tool, input) => hub.tryCall(tool, input, headers),
  });

  expect((await page.one("//a[@toolTipText='Your account']")).text).toBe("visitor · operator");
  expect((await page.call("screenshot_watch")).content).toHaveLength(1);
  const { url, size_bytes } = await page.call("screenshot_capture");
  expect(url).toMatch(new RegExp(`^${hub.url}/.*host=box$`));
  const picture = await fetch(url, { headers: bearer(token) });
  expect((await picture.arrayBuffer()).byteLength).toBe(size_bytes);
  expect((await hub.fetch(url.slice(hub.url.length))).status).toBe(404);

  expect(pageCredentials(box)).toHaveLength(1);
  await hub.call("token_revoke", { token_id });
  await expect.poll(() => pageCredentials(box)).toEqual([]);
});

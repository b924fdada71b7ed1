import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium";
import { extensionFiles, PRODUCT_NAMES, startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";
import { ROOT, startPorthole } from "../support/porthole";

const SOON = { timeout: 60_000, interval: 200 };

describe.each(PRODUCT_NAMES)("%s", (product) => {
  test("its windows come and go, outlast a restart of Porthole, and leave at a detach", async () => {
    await using porthole = await startPorthole();
    await using browser = await launchChromium();
    const editor = await startEditor(porthole, product, { extensions: extensionFiles("mine", "") });
    const windows = async () => (await editor.row()).windows;
    const names = async () => (await windows()).map(({ name }) => name).toSorted();
    const listed = () =>
      JSON.parse(readFileSync(join(editor.extensionsPath, "extensions.json"), "utf8"))
        .map(({ identifier }) => identifier.id)
        .toSorted();
    const [shop, blog] = ["shop", "blog"].map((name) => writeFiles(join(porthole.project, name), { a: "" }));

    expect((await porthole.call("ide_list_running")).ides.filter(({ process_id }) => process_id)).toEqual([
      expect.objectContaining({
        kind: "vscode",
        attached: false,
        process_id: editor.processId,
        extensions_path: editor.extensionsPath,
        data_path: join(editor.folder, "data"),
      }),
    ]);

    // A window that is open already needs no reload.
    await editor.openTab(browser, shop);
    await expect.poll(listed, SOON).toEqual(["test.mine"]);
    await editor.attach();
    await expect.poll(names, SOON).toEqual(["shop"]);
    expect(listed()).toEqual(["porthole.companion", "test.mine"]);
    const [first] = await windows();
    expect(await editor.attach()).toMatchObject({ ide_id: first.ide_id, warnings: [] });

    const second = await editor.openWindow(browser, blog);
    expect(await names()).toEqual(["blog", "shop"]);
    expect(await porthole.call("ide_attach", { pid: second.pid })).toMatchObject({ ide_id: second.ide_id });

    await porthole.crash();
    await porthole.start();
    await expect.poll(names, SOON).toEqual(["blog", "shop"]);
    expect(await windows()).toContainEqual(first);
    expect(await second.page.locator(".notification-toast", { hasText: /porthole/i }).count()).toBe(0);

    await second.page.close();
    await expect.poll(names, SOON).toEqual(["shop"]);

    await porthole.call("ide_detach", { ide_id: first.ide_id });
    expect(await editor.row()).toMatchObject({ attached: false, windows: [] });
    expect(listed()).toEqual(["test.mine"]);
    expect(readdirSync(editor.extensionsPath).filter((name) => name.includes("porthole"))).toEqual([]);
    expect(existsSync(join(editor.extensionsPath, "test.mine-1.0.0"))).toBe(true);

    expect(await editor.attach()).toMatchObject({ ide_id: first.ide_id });
  });

  test("the editor itself installs the .vsix, whose window then connects to the usual home", async () => {
    await using porthole = await startPorthole();
    await using browser = await launchChromium();
    const editor = await startEditor(porthole, product);
    const { stdout } = await editor.runCommand(
      `--install-extension ${join(ROOT, "dist/porthole-companion.vsix")}`,
    );
    expect(stdout).toContain("successfully installed");

    const { ide_id } = await editor.openWindow(browser, porthole.project);
    expect(await editor.row()).toMatchObject({ attached: true, ide_id });
    await porthole.call("ide_detach", { ide_id });
    expect(await editor.row()).toMatchObject({ attached: false });
    expect((await editor.runCommand("--list-extensions")).stdout).not.toContain("porthole.companion");
  });
});

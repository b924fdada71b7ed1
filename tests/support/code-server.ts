import { delimiter, join } from "node:path";
import { installFromCondaForge } from "./conda";
import { writeFiles } from "./ides";
import { type Porthole, ROOT } from "./porthole";

export const CODE_SERVER = process.env.PORTHOLE_CODE_SERVER ?? join(ROOT, ".cache", "code-server");
export const HOW_TO_GET_CODE_SERVER =
  "Install micromamba, which fetches code-server from conda-forge, or set PORTHOLE_CODE_SERVER to a prefix that has it.";

const PROGRAM = join(CODE_SERVER, "bin", "code-server");

/** Returns whether it is there now. */
export function installCodeServer(): boolean {
  return installFromCondaForge("code-server=4.114.0", PROGRAM);
}

/** Runs code-server as a process of Porthole's, attaches its workbench, and waits for the activity bar. */
export async function attachWorkbench(porthole: Porthole): Promise<string> {
  const folder = writeFiles(join(porthole.directory, "code-server"), {
    // Or else anything in the workbench that takes the focus would close the command palette.
    "data/User/settings.json": JSON.stringify({ "workbench.quickOpen.closeOnFocusLost": false }),
  });
  const flags = [
    "--bind-addr 127.0.0.1:0 --auth none",
    "--disable-telemetry --disable-update-check --disable-workspace-trust",
    "--user-data-dir data --extensions-dir extensions",
  ];
  const process_id = await porthole.launch(`code-server ${flags.join(" ")}`, {
    working_directory: folder,
    // It needs the Node that is installed beside it. An empty gallery keeps it from asking Open VSX.
    environment: { PATH: join(CODE_SERVER, "bin") + delimiter + process.env.PATH, EXTENSIONS_GALLERY: "{}" },
    wait_for_pattern: "HTTP server listening",
  });
  const { page_id } = (await porthole.call("ui_attach", { process_id, width: 1440, height: 900 })) as {
    page_id: string;
  };
  const xpath = "//*[@id='workbench.parts.activitybar']//li[@role='tab']";
  const { total } = (await porthole.call("ui_find_by_xpath", { page_id, xpath, wait_seconds: 50 })) as {
    total: number;
  };
  if (total === 0) throw new Error("The workbench did not load.");
  return page_id;
}

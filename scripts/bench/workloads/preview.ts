import { execFile } from "node:child_process";
import { Agent, get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { asUrlHost } from "../../../server/gateway/guard";
import { launchChromium } from "../../../tests/support/chromium";
import { launchServer, launchVite, writeFiles } from "../../../tests/support/dev-servers";
import { Porthole } from "../../../tests/support/porthole";
import { compare } from "../comparison";
import { direct, type Route, throughNginx, throughPreview, type WebApp } from "../peers/proxies";
import { interleave, median, summarise } from "../statistics";
import { type Bench, type Finding, MB, target, type Workload } from "../workload";

const REQUESTS_A_ROUND = 1000;
const PAGE_BYTES = 1000;
const DOWNLOAD_MB = 1000;
const MODULES = 1000;
const IMPORTS_A_MODULE = 10;
const PEERS = [throughPreview, throughNginx, direct];

const APP = `import { createServer } from "node:http";
  import { pipeline, Readable } from "node:stream";
  const megabytes = Array(${DOWNLOAD_MB}).fill(Buffer.alloc(${MB}, "x"));
  const server = createServer((request, response) => {
    if (request.url !== "/download") return response.end("x".repeat(${PAGE_BYTES}));
    pipeline(Readable.from(megabytes), response.setHeader("content-length", ${DOWNLOAD_MB * MB}), () => {});
  });
  server.listen(0, "localhost", () => console.log("http://localhost:" + server.address().port));`;

export const preview: Workload = {
  name: "preview",
  title: "A web app through a preview, beside the same through nginx and with no proxy",
  async measure(bench) {
    const porthole = await bench.own(new Porthole()).start();
    const browser = bench.own(await launchChromium());
    writeFiles(bench.scratch, { "app.mjs": APP });
    const command = `"${process.execPath}" app.mjs`;
    const run = await launchServer(porthole, command, { name: "web", working_directory: bench.scratch });
    const app = { porthole, browser, ...run };
    const site = join(bench.scratch, "site");
    writeFiles(site, siteFiles());
    const vite = { porthole, browser, ...(await launchVite(porthole, site)) };

    const downloads = () =>
      compare(bench, {
        peers: PEERS,
        args: [app],
        goals: { nginx: 0.5 },
        unit: "MB/s",
        digits: 0,
        sample: download,
      });
    const pageLoads = () =>
      compare(bench, {
        peers: PEERS,
        args: [vite],
        goals: { direct: 1.3 },
        unit: "ms",
        digits: 0,
        sample: (route) => loadPage(vite, route),
      });
    return [
      ...under(`A request for ${PAGE_BYTES} bytes`, await requests(bench, app)),
      ...under(`A download of ${DOWNLOAD_MB} MB`, await downloads()),
      ...under(`Vite's page of ${MODULES} modules`, await pageLoads()),
    ];
  },
};

function under(heading: string, findings: Finding[]): Finding[] {
  return [{ label: heading, value: "" }, ...findings.map((one) => ({ ...one, label: `  ${one.label}` }))];
}

function headersOf({ url, cookies }: Route): Record<string, string> {
  const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
  return { host: url.host, "sec-fetch-site": "same-origin", ...(cookie && { cookie }) };
}

async function requests(bench: Bench, app: WebApp): Promise<Finding[]> {
  const start = async (peer: (typeof PEERS)[number]) => {
    const route = await peer.start(bench, app);
    return { route, label: route.name, headers: headersOf(route) };
  };
  const ours = await start(throughPreview);
  const ways = [
    await start(direct),
    { ...ours, label: "Porthole, with a cookie" },
    {
      ...ours,
      label: "Porthole, with a token",
      headers: { host: ours.route.url.host, "x-porthole-token": app.porthole.token },
    },
    await start(throughNginx),
  ];
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const [bare, ...proxied] = await interleave(ways, bench.runs, async ({ route, headers }) => {
    const times: number[] = [];
    while (times.length < REQUESTS_A_ROUND) times.push(await timeRequest(route, headers, agent));
    return median(times);
  }).finally(() => agent.destroy());
  if (!bare) throw new Error("Nothing was measured.");

  return [
    { label: bare.contender.label, value: summarise(bare.samples, "ms", 2) },
    ...proxied.map(({ contender: { label, route }, samples }) => {
      const added = samples.map((sample, round) => sample - (bare.samples[round] ?? NaN));
      const verdict = route === ours.route ? target("under 1 ms more", median(added) < 1) : undefined;
      return { label, value: `+${summarise(added, "ms", 2)}`, target: verdict };
    }),
  ];
}

async function timeRequest(
  { address, url }: Route,
  headers: Record<string, string>,
  agent: Agent,
): Promise<number> {
  const start = performance.now();
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    get({ host: address, port: url.port, headers, agent }, resolve).on("error", reject),
  );
  const body = await text(response);
  const elapsed = performance.now() - start;
  if (response.statusCode !== 200 || body.length !== PAGE_BYTES)
    throw new Error(`${url.host} answered: ${body}`);
  return elapsed;
}

/** With curl, since a client in Node would take a core from the proxy. */
async function download(route: Route): Promise<number> {
  const headers = Object.entries(headersOf(route)).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const flags = ["-fsS", "--noproxy", "*", "-o", "/dev/null", "-w", "%{size_download} %{time_total}"];
  const address = `http://${asUrlHost(route.address)}:${route.url.port}/download`;
  const { stdout } = await promisify(execFile)("curl", [...flags, ...headers, address]);
  const [bytes, seconds = NaN] = stdout.split(" ").map(Number);
  if (bytes !== DOWNLOAD_MB * MB) throw new Error(`${route.name} passed on ${bytes} bytes.`);
  return DOWNLOAD_MB / seconds;
}

/** A tree of modules, each of which counts itself and those below it. */
function siteFiles(): Record<string, string> {
  const modules = Array.from({ length: MODULES }, (_, index): [string, string] => {
    const children = Array.from(
      { length: IMPORTS_A_MODULE },
      (__, place) => index * IMPORTS_A_MODULE + place + 1,
    ).filter((child) => child < MODULES);
    const imports = children.map((child) => `import m${child} from "./m${child}.js";\n`).join("");
    return [
      `m${index}.js`,
      `${imports}export default 1${children.map((child) => ` + m${child}`).join("")};\n`,
    ];
  });
  const page = `<!doctype html><link rel="icon" href="data:,"><script type="module">
    import count from "./m0.js";
    document.title = count + " " + performance.now();
  </script>`;
  return { ...Object.fromEntries(modules), "index.html": page };
}

/** From the start of the navigation until every module has run, with nothing in the browser's cache. */
async function loadPage({ browser }: WebApp, { name, url, cookies }: Route): Promise<number> {
  await using context = await browser.newContext({ storageState: { cookies, origins: [] } });
  const page = await context.newPage();
  await page.goto(url.href, { timeout: 120_000 });
  const [count, elapsed = NaN] = (await page.title()).split(" ").map(Number);
  if (count !== MODULES) throw new Error(`Through ${name}, the page did not run all its modules.`);
  return elapsed;
}

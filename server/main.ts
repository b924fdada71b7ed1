import { can } from "./access/can";
import { Credentials } from "./access/credentials";
import { LoginCodes } from "./access/login-codes";
import { entrancesPoint, forwardersPoint } from "./access/passages";
import { siteHostsPoint } from "./access/sites";
import { Users } from "./access/users";
import { ALL_SETTINGS, BUILT_IN_PLUGINS } from "./built-in";
import { type EndpointOptions, openEndpoints } from "./gateway/endpoints";
import { exportedPages, type Pages } from "./gateway/pages";
import { gatewayPlugin } from "./gateway/plugin";
import { gatewaySettings } from "./gateway/settings";
import { PortholeError } from "./kernel/errors";
import type { Release } from "./kernel/extensions";
import { Kernel } from "./kernel/kernel";
import type { Logger } from "./kernel/logger";
import { keeperOf } from "./plugins/fleet/accounts";
import { type FleetFlags, readFleetSettings } from "./plugins/fleet/settings";
import type { Services } from "./plugins/services";
import { createRouter } from "./router";
import { BelievedTime } from "./store/believed-time";
import { ConfigFile } from "./store/config-file";
import { checkDatabase, openDatabase } from "./store/database";
import type { Home } from "./store/home";
import { VERSION, WEB_ROOT } from "./store/installation";
import { tryLock } from "./store/lock";
import { openServerLog } from "./store/log";

export interface ServerOptions extends EndpointOptions, FleetFlags {
  home: Home;
  project: string;
  logLevel: string;
  /** In place of the built dashboard. */
  pages?: Pages;
  /** Called when a tool asks the server to end. */
  onStopRequest: () => void;
  onNews: (message: string) => void;
}

export interface RunningServer {
  url: string;
  /** Signs one browser in as the owner. */
  signInUrl: string;
  warnings: string[];
  log: Logger;
  /** Leaves the runner and its processes running. */
  stop: () => Promise<void>;
}

/** The composition root. A start that fails undoes what it had done. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const releases: Release[] = [];
  const stop = async (): Promise<void> => {
    for (const release of releases.splice(0).toReversed()) await release();
  };
  try {
    return { ...(await start(options, (release) => releases.push(release))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function start(
  options: ServerOptions,
  onStop: (release: Release) => void,
): Promise<Omit<RunningServer, "stop">> {
  const { home, host, project } = options;
  const fleet = readFleetSettings(options);
  checkDatabase(home);
  home.create();
  const config = new ConfigFile(home, ALL_SETTINGS);
  const pages = options.pages ?? exportedPages(WEB_ROOT);
  onStop(lockHome(home));

  const endpoints = await openEndpoints(options, onStop);
  const { url, localUrl } = endpoints;
  const database = openDatabase(home);
  onStop(() => database.$disconnect());
  const { log, close: closeLog } = openServerLog(home, options.logLevel);
  onStop(closeLog);
  onStop(config.watch(log));
  const believedTime = await BelievedTime.open(home, database);
  const credentials = await Credentials.open(database, home, believedTime, keeperOf);
  onStop(() => credentials.close());

  const access = {
    credentials,
    users: new Users(database, credentials),
    loginCodes: new LoginCodes(),
  };
  const network = {
    host,
    url,
    local_url: localUrl,
    public_url: endpoints.publicUrl?.origin,
    tls: options.tlsCert !== undefined,
    allowed_hosts: config.of(gatewaySettings).server.allowed_hosts,
    warnings: endpoints.warnings,
  };
  const services: Services = {
    home,
    config,
    database,
    believedTime,
    ...access,
    network,
    fleet,
    tell: options.onNews,
    stopServer: options.onStopRequest,
  };
  const kernel = new Kernel({
    services,
    can,
    log,
    version: VERSION,
    points: [forwardersPoint, entrancesPoint, siteHostsPoint],
  });
  const gateway = gatewayPlugin({
    endpoints,
    host,
    allowedHosts: network.allowed_hosts,
    project,
    access,
    pages,
    after: BUILT_IN_PLUGINS.map(({ id }) => id),
    createRouter: (calls) => createRouter(calls, kernel.events),
  });
  await kernel.start([...BUILT_IN_PLUGINS, gateway]);
  onStop(() => kernel.stop());

  home.publishServerAddress({ url: localUrl, pid: process.pid });
  onStop(() => home.publishServerAddress(undefined));
  const warnings = [...config.warnings, ...endpoints.warnings];
  log.info({ url, version: VERSION, warnings }, "Ready");
  onStop(() => log.info({}, "Stopping"));
  return { url, signInUrl: url + access.loginCodes.createPath(credentials.ownerTokenId), warnings, log };
}

function lockHome(home: Home): Release {
  const release = tryLock(home);
  if (release) {
    // With the lock taken, clients would trust the address that a crash left behind.
    home.publishServerAddress(undefined);
    return release;
  }
  const other = home.serverAddress();
  const where = other ? `at ${other.url} (pid ${other.pid})` : "and is still starting";
  const fix =
    "`porthole open` signs you in to it. To serve with other flags, end that server first: its processes keep " +
    "running. A second server needs another --home.";
  throw new PortholeError("conflict", `A server is already running on ${home.root} ${where}. ${fix}`);
}

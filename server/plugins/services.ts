import type { Credentials } from "../access/credentials";
import type { LoginCodes } from "../access/login-codes";
import type { Users } from "../access/users";
import type { BelievedTime } from "../store/believed-time";
import type { ConfigFile } from "../store/config-file";
import type { Database } from "../store/database";
import type { Home } from "../store/home";
import type { FleetSettings } from "./fleet/settings";

/** How the server is reached. */
export interface Network {
  host: string;
  url: string;
  /** Plain HTTP that works from this box. */
  local_url: string;
  public_url?: string;
  tls: boolean;
  allowed_hosts: string[];
  warnings: string[];
}

/** What the composition root gives to every built-in plugin. */
export interface Services {
  home: Home;
  config: ConfigFile;
  database: Database;
  believedTime: BelievedTime;
  credentials: Credentials;
  users: Users;
  loginCodes: LoginCodes;
  network: Network;
  fleet: FleetSettings;
  /** Tells whoever runs the server, on its terminal. */
  tell: (message: string) => void;
  /** Ends the server once the current calls have been answered. */
  stopServer: () => void;
}

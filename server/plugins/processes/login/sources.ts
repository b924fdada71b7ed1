import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { stampOf } from "../../../store/file-stamp";

const IN_HOME = [".profile", ".bash_profile", ".bash_login", ".bashrc", ".nvm/alias/default"];
const OF_ZSH = [".zshenv", ".zprofile", ".zshrc", ".zlogin"];
const IN_CONFIG = ["fish/config.fish", "fish/conf.d", "mise/config.toml", "direnv/direnv.toml"];
const IN_DATA = ["direnv/allow", "direnv/deny", "mise/installs"];
const IN_STATE = ["mise/trusted-configs"];
const IN_EACH_FOLDER = [
  ".envrc",
  ".env",
  ".nvmrc",
  ".node-version",
  ".tool-versions",
  "mise.toml",
  ".mise.toml",
  "mise.local.toml",
];

/** Changes when one of the usual files that decide a directory's login environment does. */
export function stampOfSources(directory: string): string {
  const home = homedir();
  const { ZDOTDIR, XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_STATE_HOME } = process.env;
  const places: [folder: string, names: string[]][] = [
    ["/etc", ["profile", "profile.d"]],
    [home, IN_HOME],
    [ZDOTDIR || home, OF_ZSH],
    [XDG_CONFIG_HOME || join(home, ".config"), IN_CONFIG],
    [XDG_DATA_HOME || join(home, ".local/share"), IN_DATA],
    [XDG_STATE_HOME || join(home, ".local/state"), IN_STATE],
  ];
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder))
    places.push([folder, IN_EACH_FOLDER]);
  return places.flatMap(([folder, names]) => names.map((name) => stampOf(`${folder}/${name}`))).join();
}

import { resolve } from "node:path";
import type { Command } from "commander";
import { CLI_PATH } from "../store/installation";
import { withTypedFlags } from "./advice";
import { defineCommand, homeOf } from "./command";
import { serveCommand } from "./serve";

export function serviceCommand(): Command {
  return defineCommand("service", "Print a systemd user unit that serves this home from this directory.", [
    ["service | install -Dm644 /dev/stdin ~/.config/systemd/user/porthole.service", "start with the box"],
    ["service --port 8000", "with flags for `serve`"],
  ])
    .argument("[flags...]", "flags for `serve`, such as --port 8000")
    .allowUnknownOption()
    .action((flags: string[], _options: object, command: Command) => {
      const { operands, unknown } = serveCommand().parseOptions(flags);
      const [stray] = [...operands, ...unknown];
      if (stray) throw new Error(`\`serve\` does not take "${stray}". See \`porthole serve --help\`.`);
      const words = [process.execPath, CLI_PATH, "serve", "--home", homeOf(command).root, ...flags];
      console.log(`# Save this as ~/.config/systemd/user/porthole.service, then run:
#   systemctl --user enable --now porthole
#   loginctl enable-linger

[Unit]
Description=Porthole

[Service]
ExecStart=${words.map((word) => quoted(word).replaceAll("$", () => "$$")).join(" ")}
WorkingDirectory=${withoutSpecifiers(resolve()).replaceAll(/\p{Cc}/gu, "?")}
Environment=${quoted(`PATH=${process.env.PATH}`)}
Restart=on-failure
# By default systemd tries again after 0.1 s, and gives up for good after five quick failures.
RestartSec=3
# By default, one run that the kernel kills for its memory would take the server down with it.
OOMPolicy=continue
# Only the server is stopped. The runner and its processes live on through a restart.
KillMode=process
# The sign-in link must stay out of the journal. ${withTypedFlags("`porthole open`").replaceAll(/\p{Cc}/gu, "?")} makes one.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target`);
    });
}

function withoutSpecifiers(text: string): string {
  return text.replaceAll("%", "%%");
}

/** systemd reads C escapes inside double quotes, which covers what JSON writes. */
function quoted(word: string): string {
  return withoutSpecifiers(/^[\w/.:=@+-]+$/.test(word) ? word : JSON.stringify(word));
}

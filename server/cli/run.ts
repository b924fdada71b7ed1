import { type Command, Option } from "commander";
import { join as joinWords } from "shlex";
import { READER_PID } from "../plugins/processes/readers";
import { restartPolicy, type RunPolicy } from "../plugins/processes/schemas";
import { collect, defineCommand, parseNumber } from "./command";
import { connect } from "./connect";
import { interact, takesOverTerminal } from "./interact";

interface RunFlags {
  name?: string;
  detach?: boolean;
  tty?: boolean;
  cwd?: string;
  timeout?: number;
  restart?: RunPolicy["restart"];
  watch?: string[];
}

export function runCommand(): Command {
  return defineCommand(
    "run",
    "Launch a command with this shell's environment, and exit with its exit code.",
    [
      ["run npm test", "wait for it, and exit as it does"],
      ["run 'make && make check'", "one argument is a shell line"],
      ["run -d --name web npm run dev", "leave it running"],
      ["run --url https://box.example.com --project /srv/shop make", "on that box, with its environment"],
      ["run --watch src --restart on_failure node src/app.js", "run it again after an edit or a crash"],
    ],
  )
    .argument("<command...>", "a program with its arguments, or one quoted shell line")
    .option("--name <name>", "a name; if it is already running this command, that run is joined")
    .option("-d, --detach", "print the id and leave it running")
    .option("-t, --tty", "run on a terminal (the default in the foreground of one)")
    .option("-T, --no-tty", "run on pipes")
    .option("-C, --cwd <dir>", "the working directory (default: the current one)")
    .option("--timeout <seconds>", "stop it after this long", parseNumber)
    .addOption(new Option("--restart <when>", "run it again when it ends").choices(restartPolicy.options))
    .option("-w, --watch <path>", "restart it when a file under this path changes; may be repeated", collect)
    .passThroughOptions()
    .action(async (words: string[], flags: RunFlags, command: Command) => {
      const { stdin, stdout } = process;
      const onTerminal = flags.tty ?? (!flags.detach && Boolean(stdin.isTTY && stdout.isTTY));
      // A person at a terminal wants the present, and a pipe or a file wants every byte.
      const needsAll = !flags.detach && !takesOverTerminal(onTerminal);
      const here = connect(command).fromHere();
      // On another box, this pid would be some other program's.
      const client =
        needsAll && !here.isRemote ? here.with({ metadata: { [READER_PID]: String(process.pid) } }) : here;
      const { process_id, reused, warning } = await client.call("launch_process", {
        command: words.length === 1 ? words.join("") : joinWords(words),
        working_directory: flags.cwd,
        environment: client.shellEnvironment(),
        timeout_seconds: flags.timeout,
        show_in_terminal: onTerminal,
        name: flags.name,
        restart: flags.restart,
        watch: flags.watch,
        ...(stdout.columns > 1 && stdout.rows > 1 ? { cols: stdout.columns, rows: stdout.rows } : {}),
      });
      if (warning) console.error(warning);
      if (reused) console.error(`"${flags.name}" was already running.`);
      if (flags.detach) return console.log(process_id);
      await interact(client, await client.call("get_process", { process_id }), { launchedHere: !reused });
    });
}

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { join as joinWords } from "shlex";
import { findProgram } from "../../../system/find-program";
import { plainService, type Reading, type StackFormat } from "../definition";
import { digestOfEnvFile } from "../env-files";
import { composeProjectOf } from "./compose-project";
import { discoverer, yamlKind } from "./yaml-kind";

/** Both in Docker's order of preference. */
const USUAL_NAMES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const OVERRIDE_NAMES = ["compose", "docker-compose"].flatMap((stem) => [
  `${stem}.override.yml`,
  `${stem}.override.yaml`,
]);
/** Docker gives each container 10 s, one after the other where they depend on each other. */
const STOP_SECONDS = 60;

const NO_DOCKER =
  "Docker is not installed: there is no docker on the PATH. Install it, and start the stack again.";
const NO_PLUGIN =
  "Docker is installed without its compose plugin. Install docker-compose-plugin, and start the stack again.";

/**
 * Runs the command that it is given, and explains a failure that comes from a missing plugin. Only Docker knows where
 * its plugins are, and reading a stack runs nothing. The trap has the shell wait while Docker stops the containers.
 */
const EXPLAINING_SHELL = `trap 'stopped=1' INT TERM; eval "$1"; code=$?
if [ "$code" != 0 ] && [ -z "$stopped" ] && ! docker compose version >/dev/null 2>&1; then echo '${NO_PLUGIN}' >&2; exit 127; fi
exit "$code"`;

export const dockerComposeFormat: StackFormat = {
  id: "docker-compose",
  reads: (file) => yamlKind(file) === "docker-compose",
  hasOverrideFiles: true,
  discover: discoverer("docker-compose", USUAL_NAMES, OVERRIDE_NAMES),

  load(reading) {
    const directory = dirname(reading.file);
    const files = [reading.file, ...reading.overrides];
    const texts = files.map((file) => reading.read(file));
    if (!texts.some((text) => /\b(services|include)["']?\s*:/.test(text)))
      throw reading.error(
        reading,
        'it has no "services" for Docker Compose, and no "processes" for process-compose.',
      );
    const problem = findProgram("docker", reading.variables.PATH, directory) ? undefined : NO_DOCKER;
    if (problem) reading.warn(reading, problem);

    const flags = isFoundByDocker(reading) ? [] : files.flatMap((file) => ["-f", relative(directory, file)]);
    const dotenv = join(directory, ".env");
    reading.follow(dotenv);
    // Docker reads the files itself. With their digest in the definition, an edit shows as pending.
    const digest = createHash("sha256")
      .update(JSON.stringify([texts, digestOfEnvFile(dotenv)]))
      .digest("hex");
    return {
      composeProject: composeProjectOf(reading, texts),
      services: [
        {
          ...plainService("compose", joinWords(["docker", "compose", ...flags, "up"]), directory),
          shell: ["/bin/sh", "-c", EXPLAINING_SHELL, "sh"],
          environment: [{ values: { PORTHOLE_COMPOSE_DIGEST: digest } }],
          disabled: problem !== undefined,
          problem,
          shutdown: { timeoutSeconds: STOP_SECONDS },
        },
      ],
    };
  },
};

/** Whether a bare `docker compose` in the folder takes these very files. */
function isFoundByDocker({ file, overrides }: Reading): boolean {
  const first = (names: string[]): string | undefined =>
    names.map((name) => join(dirname(file), name)).find(existsSync);
  return first(USUAL_NAMES) === file && overrides.length <= 1 && first(OVERRIDE_NAMES) === overrides[0];
}

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The programs that tests run, with their Debian packages. */
const PACKAGES = {
  nginx: "nginx-light",
  openssl: "openssl",
  curl: "curl",
  git: "git",
  less: "less",
  ps: "procps",
  ip: "iproute2",
  faketime: "faketime",
  strace: "strace",
  "nats-server": "nats-server",
};

/** For the tests of running IDEs. */
export const JAVA_PACKAGES = { javac: "default-jdk", Xvfb: "xvfb", jedit: "jedit" };

/** IntelliJ 2018.3's. */
export const INTELLIJ_JARS = {
  "/usr/share/java/intellij-core.jar": "libintellij-core-java",
  "/usr/share/java/intellij-extensions.jar": "libintellij-extensions-java",
  "/usr/share/java/intellij-platform-api.jar": "libintellij-platform-api-java",
  "/usr/share/java/intellij-util.jar": "libintellij-utils-java",
  "/usr/share/java/intellij-util-rt.jar": "libintellij-utils-java",
  "/usr/share/java/jdom2-intellij.jar": "libjdom2-intellij-java",
  "/usr/share/java/picocontainer-1.3.jar": "libpicocontainer1-java",
};

export const canInstall = existsSync("/usr/bin/apt-get") && process.getuid?.() === 0;

/** An absolute path stands for itself, so that a library can be asked for too. */
export function findProgram(name: string) {
  const directories = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return directories.map((directory) => resolve(directory, name)).find((path) => existsSync(path));
}

export function ensurePrograms(packages: Record<string, string> = PACKAGES) {
  const missing = () =>
    Object.entries(packages).flatMap(([program, name]) => (findProgram(program) ? [] : name));
  if (missing().length === 0) return;
  const command = `apt-get install -y ${missing().join(" ")}`;
  if (!canInstall) return console.warn(`Some tests need more programs. On Debian: sudo ${command}`);

  console.log(`Running: ${command}`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  spawnSync(`apt-get update && ${command}`, { shell: true, stdio: "inherit", timeout: 300_000, env });
  if (missing().length > 0)
    throw new Error(`These packages could not be installed: ${missing().join(", ")}.`);
}

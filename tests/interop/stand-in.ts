/** An install on disk, and the program of tests/fixtures/jvm/stand-in running from it. */
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { descriptor, type Files, readFiles, writeFiles, zipOf } from "../support/ides";
import { kotlinc, Program } from "../support/java";
import { type Porthole, ROOT } from "../support/porthole";

const SOURCES = join(ROOT, "tests", "fixtures", "jvm", "stand-in");

/** Its manifest names the other jars that it needs. */
export const compilerJar = () =>
  join(dirname(kotlinc()), "..", "libexec", "kotlin", "lib", "kotlin-compiler.jar");

const APPLICATION_INFO = `<component>
  <version major="2025" minor="1"/><build number="IC-251.1" date="202501010000"/>
  <company name="Acme" url="https://example.invalid"/><names product="Stand-in" script="stand-in"/>
  <icon svg="/icon.svg" svg-small="/icon.svg"/>
</component>`;

const CORE = `<id>com.intellij</id><name>IDEA CORE</name>
<module value="com.intellij.modules.platform"/>
<extensionPoints>
  <extensionPoint name="applicationService" beanClass="com.intellij.openapi.components.ServiceDescriptor"/>
  <extensionPoint name="projectService" beanClass="com.intellij.openapi.components.ServiceDescriptor"/>
  <extensionPoint name="task" interface="java.lang.Runnable" dynamic="true"/>
  <extensionPoint name="projectTask" interface="java.lang.Runnable" area="IDEA_PROJECT"/>
  <extensionPoint name="moduleTask" interface="java.lang.Runnable" area="IDEA_MODULE"/>
</extensionPoints>`;

const extending = (body: string) => `<extensions defaultExtensionNs="com.intellij">\n${body}\n</extensions>`;
const PLATFORM = "<depends>com.intellij.modules.platform</depends>";

const TOOLS = `<name>Acme Tools</name><version>1.2</version><vendor>Acme</vendor>
<description>Tools of every kind.</description>${PLATFORM}
<depends optional="true" config-file="with-base.xml">acme.base</depends>
<depends optional="true" config-file="with-absent.xml">acme.absent</depends>
<content><module name="acme.tools.extra"/></content>
<extensionPoints>
  <extensionPoint name="formatter" beanClass="acme.Acme$Bean">
    <with attribute="factory" implements="acme.FormatterFactory"/>
  </extensionPoint>
</extensionPoints>
${extending(`<task id="eager" implementation="acme.Acme$Eager" order="last"/>
<task implementation="acme.Acme$Declining"/>
<task implementation="acme.OnWindows" os="windows"/>
<projectTask implementation="acme.Acme$Eager"/>
<moduleTask implementation="acme.Acme$Eager"/>
<applicationService serviceInterface="acme.Store" serviceImplementation="acme.Acme$Eager" preload="notHeadless"/>
<projectService serviceImplementation="acme.Cache" overrides="false"/>`)}
<extensions defaultExtensionNs="acme.tools">
  <formatter language="Go" factory="acme.GoFactory"/>
  <formatter language="Zig"><factory>acme.ZigFactory</factory></formatter>
</extensions>
<applicationListeners><listener class="acme.Saver" topic="acme.Saving" activeInTestMode="false"/></applicationListeners>
<actions><action id="Acme.Run" class="acme.Run"/><action class="acme.Nameless"/><group class="acme.Group"/></actions>`;

const task = (name: string) => extending(`<task implementation="acme.Acme" id="${name}"/>`);

async function plugin(id: string, body: string, others: Files = {}): Promise<Files> {
  const jar = await zipOf({ "META-INF/plugin.xml": descriptor(`<id>${id}</id>\n${body}`), ...others });
  return { [`${id}/lib/${id}.jar`]: jar };
}

function compile(classes: string, sources: string[]) {
  execFileSync("javac", ["-proc:none", "-nowarn", "-cp", compilerJar(), "-d", classes, ...sources], {
    stdio: "pipe",
  });
  return classes;
}

function writeStandIns(folder: string, rename?: string) {
  const api = readFileSync(join(SOURCES, "api.txt"), "utf8");
  const paragraphs = (rename ? api.replaceAll(rename, "renamed") : api).split("\n\n").slice(1);
  const named = paragraphs.map((text) => [`${/^public \w+ (\w+)/m.exec(text)?.[1]}.java`, text] as const);
  writeFiles(folder, Object.fromEntries(named));
  return named.map(([name]) => join(folder, name));
}

interface StandInOptions {
  display?: string;
  /** A method of the stand-ins that this IDE has under another name. */
  rename?: string;
  /** If false, it has no application until it is told to "start". */
  started?: boolean;
}

export async function attachStandIn(porthole: Porthole, { started = true, ...options }: StandInOptions = {}) {
  const program = await startStandIn(porthole.directory, options);
  const obey = (line: string) => program.tell(line, "done\n");
  try {
    if (started) await obey("start");
    const { ide_id }: { ide_id: string } = await porthole.call("ide_attach", { pid: program.pid });
    const ask = (tool: string, input = {}) => porthole.call(tool, { ide_id, ...input });
    return Object.assign(program, { ide_id, ask, obey });
  } catch (error) {
    await program.end();
    throw error;
  }
}

async function startStandIn(directory: string, { display, rename }: StandInOptions) {
  const own = ["Platform.java", "PluginLoader.java", "StandInIde.java"].map((name) => join(SOURCES, name));
  const classes = compile(join(directory, "classes"), [
    ...own,
    ...writeStandIns(join(directory, "api"), rename),
  ]);
  writeFiles(classes, { "idea/ApplicationInfo.xml": APPLICATION_INFO });
  const acme = readFiles(compile(join(directory, "acme"), [join(SOURCES, "Acme.java")]));

  const config = writeFiles(join(directory, "config"), { "disabled_plugins.txt": "acme.off\n" });
  const plugins = writeFiles(join(directory, "user-plugins"), {
    ...(await plugin("acme.tools", TOOLS, {
      ...acme,
      "META-INF/with-base.xml": descriptor(task("with-base")),
      "META-INF/with-absent.xml": descriptor(task("with-absent")),
      "acme.tools.extra.xml": `<idea-plugin package="acme.extra">${extending('<projectTask implementation="acme.extra.Task"/>')}</idea-plugin>`,
    })),
    ...(await plugin("acme.off", PLATFORM + task("off"))),
    ...(await plugin("acme.needy", `${PLATFORM}<depends>acme.absent</depends>${task("needy")}`)),
  });
  const home = writeFiles(join(directory, "stand in"), {
    "product-info.json": JSON.stringify({ name: "Stand-in IDE", version: "2025.1", buildNumber: "251.1" }),
    "build.txt": "IC-251.1",
    "bin/idea.properties": `idea.config.path=${config}\nidea.plugins.path=${plugins}\n`,
    "lib/product.jar": await zipOf({ "META-INF/plugin.xml": descriptor(CORE) }),
  });
  writeFiles(join(home, "plugins"), await plugin("acme.base", `<version>3</version>${PLATFORM}`));

  const paths = { home, config, plugins, system: join(directory, "system"), log: join(directory, "log") };
  const options = Object.entries(paths).map(([name, path]) => `-Didea.${name}.path=${path}`);
  const words = ["-XX:TieredStopAtLevel=1", ...options, "-cp", [classes, compilerJar()].join(delimiter)];
  const child = spawn("java", [...words, "StandInIde"], { env: { ...process.env, DISPLAY: display } });
  return Object.assign(await new Program(child).until("ready"), { home });
}

/**
 * Runs inside the sandbox, and loads a JavaScript file as Node would. All that it learns of the box comes from the
 * answers in `answers.ts`. It returns JSON: `{exported, variables}`, or `{failure: {message, file, line}}`.
 */
export const RUNTIME = String.raw`(call, toCommonJs) => {
  const { parse, stringify } = JSON;
  // Each question is put once, so a loop that polls stays in here, where its steps are counted.
  const answers = new Map();
  const ask = (...question) => {
    const json = stringify(question);
    if (!answers.has(json)) answers.set(json, call(json));
    const { value, error } = parse(answers.get(json));
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return value;
  };
  const { file, folder, variables, facts, questions } = ask("start");

  const unavailable = (what) => {
    const message = what + " is not available, since Porthole reads this file in a sandbox. Write the value in the file, or pass it in a variable.";
    // The file may catch the error, and go on without it.
    ask("warn", message);
    return new Error(message);
  };
  const moduleOf = (name, members) => {
    for (const question of questions.filter((one) => one.startsWith(name + ".")))
      members[question.slice(name.length + 1)] ??= (...input) => ask(question, ...input);
    // A member that is missing fails only when it is called, since files often take more than they use.
    const get = (target, key) =>
      key in target || typeof key !== "string" || ["__esModule", "default", "toJSON"].includes(key)
        ? target[key]
        : () => { throw unavailable(name + "." + key + "()"); };
    return new Proxy(members, { get });
  };

  const env = new Proxy(variables, { set: (target, name, value) => Reflect.set(target, name, String(value)) });
  let printed = "nothing";
  globalThis.global = globalThis;
  globalThis.console = new Proxy({}, { get: () => (...parts) => void (printed = parts.filter((part) => typeof part === "string").join(" ")) });
  const dotenv = moduleOf("dotenv", {
    config({ path = ".env", override, processEnv = env } = {}) {
      const texts = [path].flat().map((one) => ask("readDotenv", String(one)));
      const found = texts.filter(Boolean);
      if (found.length === 0) return { parsed: {}, error: new Error("ENOENT: no such file: " + path) };
      const parsed = Object.assign({}, ...(override ? found : found.reverse()));
      for (const name in parsed) if (override || !(name in processEnv)) processEnv[name] = parsed[name];
      return { parsed };
    },
  });
  globalThis.process = moduleOf("process", {
    ...facts,
    env,
    argv: ["node", "pm2", "start", file],
    cwd: () => folder,
    exit() {
      throw new Error("it calls process.exit(), after printing " + printed.slice(0, 1000));
    },
    loadEnvFile(path) {
      const { error } = dotenv.config({ path });
      if (error) throw error;
    },
  });
  const statSync = (path) => {
    const kind = ask("kindOf", path);
    return { isFile: () => kind === "file", isDirectory: () => kind === "directory" };
  };
  const readdirSync = (path, options) =>
    ask("fs.readdirSync", path).map((name) => (options?.withFileTypes ? { name, ...statSync(path + "/" + name) } : name));
  const path = moduleOf("path", { sep: "/", delimiter: ":" });
  path.posix = path;
  const builtIn = {
    path,
    process,
    dotenv,
    os: moduleOf("os", { EOL: "\n" }),
    fs: moduleOf("fs", { statSync, readdirSync }),
    url: moduleOf("url", {}),
    module: moduleOf("module", { createRequire: (from) => requireIn(path.dirname(from.replace(/^file:\/\//, ""))) }),
    child_process: moduleOf("child_process", {}),
  };

  const requireIn = (directory) => {
    const require = (request) => {
      const name = String(request).replace(/^node:/, "");
      if (name === "dotenv/config") return void dotenv.config();
      if (Object.hasOwn(builtIn, name)) return builtIn[name];
      if (!/^\.{0,2}(\/|$)/.test(name)) throw unavailable("The module " + stringify(name));
      return load(ask("findModule", directory, name));
    };
    return Object.assign(require, { resolve: (request) => ask("findModule", directory, request) });
  };

  const modules = new Map();
  const places = new Map();
  const compile = (source) => (0, eval)("(function (exports, require, module, __meta) {" + source + "\n})");
  function load(name) {
    if (modules.has(name)) return modules.get(name).exports;
    const module = { exports: {} };
    modules.set(name, module);
    const { source, isEsModule } = ask("readModule", name);
    const directory = path.dirname(name);
    try {
      if (name.endsWith(".json")) return (module.exports = parse(source));
      // A module may declare these names itself, so they are in a scope around it.
      const body = isEsModule ? toCommonJs(source.replaceAll("import.meta", "__meta")) : source;
      const names = "const __filename = __meta.filename, __dirname = __meta.dirname;";
      const meta = { filename: name, dirname: directory, url: "file://" + name };
      compile(names + "(() => {" + body + "\n})();").call(module.exports, module.exports, requireIn(directory), module, meta);
      return module.exports;
    } catch (error) {
      modules.delete(name);
      const line = /<input>:(\d+)/.exec(error?.stack)?.[1] ?? /\((\d+):\d+\)$/.exec(error?.message)?.[1];
      if (!places.has(error)) places.set(error, { file: name, line: line && Number(line) });
      throw error;
    }
  }

  // JSON would drop these in silence, or refuse the whole file.
  const keys = new Map();
  function asJson(key, value) {
    const name = Array.isArray(this) ? "an item of " + keys.get(this) : key;
    if (Array.isArray(value)) keys.set(value, name);
    if (typeof value === "bigint" || value === Infinity || value === -Infinity) return String(value);
    const odd = value instanceof RegExp ? "a regular expression" : typeof value === "function" ? "a function" : Number.isNaN(value) && "NaN";
    return odd ? ask("warn", name + " is " + odd + ", and is ignored.") : value;
  }

  try {
    const loaded = load(file);
    const exported = loaded?.__esModule ? (loaded.default ?? loaded) : loaded;
    if (typeof exported === "function" || exported instanceof Promise)
      throw new Error("it exports a function or a promise. Export an object, as in module.exports = {apps: []}.");
    return stringify({ exported, variables }, asJson);
  } catch (error) {
    return stringify({ failure: { message: String(error).replace(/^Error: /, ""), ...places.get(error) } });
  }
}`;

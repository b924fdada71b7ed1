import { getEncoding } from "js-tiktoken";
import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { execSync } from "node:child_process";
import { estimateTokens } from "../../server/kernel/tokens";
const E = [getEncoding("o200k_base"), getEncoding("cl100k_base")];
const rnd = (al, n = 60) => {
  const a = [...al];
  return Array.from({ length: 100 }, () =>
    Array.from({ length: n }, () => a[Math.floor(Math.random() * a.length)]).join(""),
  ).join("\n");
};
const range = (a, b) => Array.from({ length: b - a }, (_, i) => String.fromCodePoint(a + i)).join("");
const xml = execSync("find /work/shared/corpus -name '*.xml' -size +30k | head -1").toString().trim();
const S = {
  prose: readFileSync("docs/stacks.md", "utf8"),
  code: readFileSync("server/kernel/dispatcher.ts", "utf8"),
  tools: readFileSync("tests/fixtures/published-tools.jsonl", "utf8").slice(0, 20000),
  xml: readFileSync(xml, "utf8").slice(0, 20000),
  lock: readFileSync("package-lock.json", "utf8").slice(20000, 40000),
  seq: Array.from({ length: 3000 }, (_, i) => i).join("\n"),
  hex: rnd("0123456789abcdef"),
  b64: randomBytes(6000).toString("base64"),
  uuid: Array.from({ length: 200 }, () => randomUUID()).join("\n"),
  lower: rnd(range(97, 123)),
  upper: rnd(range(65, 91)),
  words: rnd(range(97, 123) + "     "),
  ascii: rnd(range(32, 127)),
  punct: rnd("!#$%&()*+,-./:;<=>?@[]^_{|}~"),
  b36: rnd(range(97, 123) + "0123456789"),
  dna: rnd("acgt"),
  vowels: rnd("aeiou"),
  cjk: rnd(range(0x4e00, 0x9fff)),
  zh: "服务器已启动，正在监听端口。请求失败，请稍后重试。\n".repeat(100),
  ru: "Сервер запущен и слушает порт, запрос не выполнен\n".repeat(100),
  emoji: rnd(range(0x1f600, 0x1f64f)),
  rare: rnd(range(0x20000, 0x21000)),
  box: rnd("─│┌┐└┘█░"),
  bin: randomBytes(5000).toString(),
  ctl: rnd(range(1, 8)),
  x: ("x".repeat(80) + "\n").repeat(100),
  a: ("a".repeat(80) + "\n").repeat(100),
  eq: ("=".repeat(80) + "\n").repeat(100),
  ansi: "\x1b[32m✓\x1b[0m test passed \x1b[2m12ms\x1b[22m\n".repeat(200),
  de: "Die Verbindungsanfrage wurde vom Zielrechner zurückgewiesen, bitte später erneut versuchen.\n".repeat(
    100,
  ),
  fi: "Yhteyden muodostaminen palvelimeen epäonnistui, yritä myöhemmin uudelleen\n".repeat(100),
  lorem:
    "Lorem ipsum dolor sit amet consectetur adipiscing elit sed eiusmod tempor incididunt labore dolore magna aliqua\n".repeat(
      60,
    ),
  ls: execSync("ls -l /usr/bin | head -200").toString(),
};
for (const [k, v] of Object.entries(S))
  console.log(
    k.padEnd(7),
    [v, JSON.stringify(v)]
      .map((t) => E.map((e) => (e.encode(t).length / estimateTokens(t)).toFixed(2)).join(" "))
      .join("   "),
  );

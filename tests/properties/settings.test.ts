import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { ALL_SETTINGS } from "../../server/built-in";
import { parseNatsUrls } from "../../server/plugins/fleet/nats-urls";
import { readCredentials } from "../../server/plugins/fleet/setup/credentials-file";
import { parseConfig } from "../../server/store/config-parser";
import { allowedHost } from "../../server/plugins/inspector/settings";
import { readTextFile } from "../../server/store/text-file";
import {
  damaged,
  expectResultOrRefusal,
  ODD_CHARACTERS,
  scratchFiles,
  textOf,
  waysToSave,
} from "../support/properties";

const write = scratchFiles();
const SLIPS = ["\n", " ", '"', "'", ":", ",", "{", "}", "[", "]", "null", "*a", "\\", ...ODD_CHARACTERS];
const nested = fc
  .integer({ min: 1, max: 20 })
  .map((depth) => "[".repeat(depth ** 3) + "]".repeat(depth ** 3));

describe("config.yaml", () => {
  const read = (text: string) =>
    parseConfig(readTextFile(write("config.yaml", text)), "config.yaml", ALL_SETTINGS).config;

  test("arguments and variables keep their spelling, quoted or not, however the file is saved", () => {
    const plain = fc.constantFrom("007", "1.10", "True", "0x1F", "1e3", "12345678901234567890", ".5", "word");
    const property = fc.property(plain, textOf(SLIPS), waysToSave, (word, text, save) => {
      const file = stringify({
        mcpServers: { a: { command: "x", args: ["WORD", "TEXT"], env: { K: "WORD" } } },
      });
      expect(
        read(save(file.replaceAll("WORD", word).replace("TEXT", JSON.stringify(text)))).mcpServers.a,
      ).toMatchObject({
        args: [word, text],
        env: { K: word },
      });
    });
    fc.assert(property);
  });

  test("a damaged one is read, or refused with a line", () => {
    const file = `retention: {days: 3}\nx: &a {command: y, args: "a b", env: "K=v"}\nmcpServers:\n  a: *a\n`;
    const property = fc.property(damaged(file, SLIPS), (text) =>
      expectResultOrRefusal(() => read(text), /^config\.yaml, line \d+: /),
    );
    fc.assert(property);
  });

  test("so is one of any depth", () => {
    const property = fc.property(nested, (value) =>
      expectResultOrRefusal(() => read(`x: ${value}`), /^config\.yaml, line 1: /),
    );
    fc.assert(property, { numRuns: 10 });
  });
});

test("an allowed host is refused, or is spelt as a browser spells it with nothing that a proxy rule could misread", () => {
  const pieces = ["a", "B", ".", "*.", "-", "é", "1", ":80", "[::1]", ";", ",", " ", "/", "@", "<", "%2c"];
  const property = fc.property(textOf(pieces, 4), (text) => {
    const { success, data } = allowedHost.safeParse(text);
    fc.pre(success);
    expect(data).toMatch(/^(\*\.)?([a-z\d_.-]+|\[::1\])(:\d+)?$/);
    expect(allowedHost.parse(data)).toBe(data);
  });
  fc.assert(property);
});

describe("NATS URLs", () => {
  const address = fc.record({
    scheme: fc.constantFrom("", "nats://", "tls://", "TLS://"),
    host: fc.oneof(
      fc.domain(),
      fc.ipV4(),
      fc.constantFrom("LocalHost", "127.0.0.1", "[::1]", "[fe80::1]", "127.0.0.1.example.com"),
    ),
    port: fc.option(fc.integer({ min: 1, max: 65_535 })),
  });

  test("any list gives its parts back, and reads the same once it is written out", () => {
    const property = fc.property(fc.array(address, { minLength: 1 }), (all) => {
      const typed = all.map(({ scheme, host, port }) => `${scheme}${host}${port ? `:${port}` : ""}`);
      const parsed = parseNatsUrls(typed.join(" , "));
      expect(parsed).toMatchObject(
        all.map(({ scheme, host, port }) => ({
          hostname: host.toLowerCase(),
          port: port ?? 4222,
          isTls: /tls/i.test(scheme),
          isLoopback: ["LocalHost", "[::1]"].includes(host) || /^127[\d.]+$/.test(host),
        })),
      );
      expect(parseNatsUrls(parsed.map(({ url }) => url).join())).toEqual(parsed);
    });
    fc.assert(property);
  });

  test("one with a password is refused, and the password is not repeated", () => {
    const property = fc.property(
      address,
      textOf(["a", "/", "#", "?", ",", ":", "@", " "], 3),
      (one, more) => {
        const parse = () => parseNatsUrls(`${one.scheme}user:hunter2${more}@${one.host}`);
        expect(parse).toThrow("must hold no password");
        expect(parse).not.toThrow("hunter2");
      },
    );
    fc.assert(property);
  });

  test("anything else is read or refused", () => {
    const property = fc.property(damaged("tls://a.example:4222,[::1]:1", SLIPS), (text) =>
      expectResultOrRefusal(() => parseNatsUrls(text), /NATS URL/),
    );
    fc.assert(property);
  });
});

describe("fleet credentials", () => {
  const example = {
    version: 1,
    role: "box",
    name: "ada",
    url: "nats://a",
    user: "u",
    pass: "hunter2",
    tls: true,
  };

  test("they come back as written, however the file is saved", () => {
    const property = fc.property(textOf(SLIPS).filter(Boolean), waysToSave, (text, save) => {
      const written = { ...example, pass: text, ca: text };
      expect(readCredentials(write("a.json", save(JSON.stringify(written, undefined, 2))))).toEqual(written);
    });
    fc.assert(property);
  });

  test("a damaged file is read, or refused by name and without its password", () => {
    const property = fc.property(fc.oneof(damaged(JSON.stringify(example), SLIPS), nested), (text) =>
      expectResultOrRefusal(() => readCredentials(write("a.json", text)), /^(?!.*hunter2).*a\.json/s),
    );
    fc.assert(property);
  });
});

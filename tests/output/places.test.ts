import { expect, test } from "vitest";
import { placesIn } from "../../components/terminal/places";

test.each([
  ["src/a.ts:12:5 - error TS2322", "src/a.ts:12:5", "src/a.ts", 12, 5],
  ["src/a.ts(12,5): error TS2322", "src/a.ts(12,5)", "src/a.ts", 12, 5],
  ["  --> src/main.rs:2:9", "src/main.rs:2:9", "src/main.rs", 2, 9],
  ["./main.go:7:2: undefined: x", "./main.go:7:2", "./main.go", 7, 2],
  ["test_cart.py:31: AssertionError", "test_cart.py:31", "test_cart.py", 31, undefined],
  ["make: *** [Makefile:4: all] Error 1", "Makefile:4", "Makefile", 4, undefined],
  ["    at run (/srv/my shop/a.js:3:14)", "/srv/my shop/a.js:3:14", "/srv/my shop/a.js", 3, 14],
  ["    at file:///srv/my%20shop/a.mjs:3:1", "file:///srv/my%20shop/a.mjs:3:1", "/srv/my shop/a.mjs", 3, 1],
  [
    '  File "/srv/my shop/a.py", line 8, in f',
    '/srv/my shop/a.py", line 8',
    "/srv/my shop/a.py",
    8,
    undefined,
  ],
  ["(app/(shop)/[id]/page.tsx:4:2)", "app/(shop)/[id]/page.tsx:4:2", "app/(shop)/[id]/page.tsx", 4, 2],
  ["❯ 日本/é.test.ts:9:3\r\n", "日本/é.test.ts:9:3", "日本/é.test.ts", 9, 3],
  ["See src/a.ts:12.", "src/a.ts:12", "src/a.ts", 12, undefined],
])("%j has a place", (text, linked, path, line, column) => {
  const found = placesIn(text).map(({ from, to, ...place }) => ({ ...place, linked: text.slice(from, to) }));
  expect(found).toEqual([{ linked, path, line, column, longerPaths: expect.any(Array) }]);
});

test.each([
  "listening on http://localhost:3000 and https://cdn.example.org/a.js:1:2",
  "127.0.0.1:8080 [::1]:80 db.internal:5432 example.com:443 git@host.sh:22",
  "2026-01-02T12:30:45.123Z took 1:30",
  "    at Module._load (node:internal/modules/cjs/loader:1104:12)",
  "postgres:16.2 a.ts:0",
])("%j has none", (text) => expect(placesIn(text)).toEqual([]));

test("a line may have several", () => {
  expect(placesIn("a.c:1:2,b.c:3:4").map(({ path }) => path)).toEqual(["a.c", "b.c"]);
});

test.each([
  ["my a.txt:3:2: warn", ["my a.txt"]],
  ["error: in (/srv/my shop/a.ts:3:2)", ["in (/srv/my shop/a.ts", "(/srv/my shop/a.ts", "/srv/my shop/a.ts"]],
  ["warning: a.ts:3", []],
  ["see /srv/a.ts:3", []],
])("%j may mean a path with spaces", (text, longerPaths) => {
  expect(placesIn(text)).toMatchObject([{ longerPaths }]);
});

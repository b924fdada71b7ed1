import { defineConfig, type TestUserConfig } from "vitest/config";

/** What `npm test` leaves to `npm run test:slow`. It keeps the main job in a browser, and on a fleet. */
const SLOW = [
  "tests/{packaging,faults,upgrade,jvm,mounts,other-browsers}/**/*.test.ts",
  "tests/{answers/pages,logs/bounds,monitor/metrics,plugins/mounts,processes/retention,team/remote}.test.ts",
  "tests/{cli/{environment,forward,remote,worktrees},explorer/{catalogue,corpus}}.test.ts",
  "tests/{previews/{memory,ports},stacks/{ports,probes}}.test.ts",
  "tests/agents/{changes,commands,configuration,lifetimes,llm-*,messages,worktrees}.test.ts",
  "tests/{alerts,browser,fleet}/!(main-job).test.ts",
];

export const COMMON = {
  setupFiles: ["tests/support/file-setup.ts"],
  // A worker keeps its modules and its Chromium from one file to the next.
  isolate: false,
  maxWorkers: 2,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 15_000, interval: 50 } },
} satisfies TestUserConfig;

const tier = (test: TestUserConfig) => ({
  resolve: { alias: { "@": import.meta.dirname } },
  test: { ...COMMON, ...test },
});

export default defineConfig({
  test: {
    globalSetup: ["tests/support/global-setup.ts"],
    projects: [
      tier({
        name: "quick",
        include: ["tests/**/*.test.ts"],
        exclude: ["tests/interop/**", ...SLOW],
        // These tests wait about as long as they work, so it takes four to keep two cores busy.
        maxWorkers: 4,
      }),
      tier({
        name: "slow",
        include: SLOW,
        globalSetup: ["tests/support/java-setup.ts", "tests/support/other-browsers-setup.ts"],
        sequence: { groupOrder: 1 },
      }),
    ],
  },
});

import { defineConfig } from "vitest/config";
import { COMMON } from "../../vitest.config.ts";

export default defineConfig({
  test: { ...COMMON, include: ["tests/interop/**/*.test.ts"], testTimeout: 300_000 },
});

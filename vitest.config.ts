import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { hasProgram } from "./test/support/system-programs.ts";

const root = fileURLToPath(new URL(".", import.meta.url));
const onBoth = ["test/engine/**/*.test.ts", "test/db/**/*.test.ts"];
const never = ["**/node_modules/**", "**/dist/**", ".next/**", ".cache/**", "e2e/**"];

function project(name: string, test: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  return { extends: true, test: { name, ...test } };
}

const unit = project("unit", { include: ["**/*.test.{ts,tsx}"], exclude: [...never, "test/**"] });
const embedded = project("embedded", {
  include: ["test/**/*.test.ts"],
  exclude: ["**/*.postgres.test.ts", "test/slow/**"],
  env: { PAUSEPOINT_TEST_DATABASE: "embedded" },
  globalSetup: "test/support/global-setup.ts",
});
const postgres = project("postgres", {
  include: [...onBoth, "test/**/*.postgres.test.ts"],
  exclude: ["**/*.embedded.test.ts", "test/slow/**"],
  env: { PAUSEPOINT_TEST_DATABASE: "postgres" },
  globalSetup: "test/support/global-setup-postgres.ts",
});
// These wait out real outages, or try every point of a run, so `npm test` leaves them to `npm run test:slow`.
const slow = project("slow", {
  include: ["test/slow/**/*.test.ts"],
  env: { PAUSEPOINT_TEST_DATABASE: "postgres" },
  globalSetup: "test/support/global-setup-postgres.ts",
});

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@\//, replacement: root },
      { find: /^pausepoint\/sdk(\/.+)?$/, replacement: `${root}sdk/src$1/index.ts` },
    ],
  },
  test: {
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most of these tests wait on other processes, so Vitest's default of one worker on two cores wastes time.
    maxWorkers: "100%",
    // A process for each file would load the server's modules, and compile PGlite, over and over.
    isolate: false,
    projects: [unit, embedded, ...(hasProgram("initdb") ? [postgres, slow] : [])],
  },
});

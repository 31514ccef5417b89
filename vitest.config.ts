import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { hasProgram } from "./test/support/system-programs.ts";

const root = fileURLToPath(new URL(".", import.meta.url));
const hasPostgres = hasProgram("initdb", "the tests in test/slow/ and those named *.postgres.test.ts");
process.env.PAUSEPOINT_TEST_ECONOMIES = "1";

const everyTest = "test/**/*.test.ts";
const slowTests = "test/slow/**/*.test.ts";
const postgresOnly = "test/**/*.postgres.test.ts";
const embeddedOnly = "test/**/*.embedded.test.ts";
/**
 * What `npm test` runs on the embedded database, where a test costs about twice as much. `npm run test:slow` runs the
 * rest there, and the demo, which keeps a whole fleet at work for a minute. Without PostgreSQL, `npm test` runs them all.
 */
const quickOnEmbedded = hasPostgres ? ["test/**/!(demo).embedded.test.ts", "test/db/**/*.test.ts"] : [everyTest];

/** These mostly test what lies above the database, and there is no time to run them on the embedded one too. */
const onOneDatabase = hasPostgres
  ? [
      "test/{cli,compatibility,docs,sdk}/**/*.test.ts",
      "test/access/{role-walk,sso,live,privacy,team}.test.ts",
      "test/engine/{effects,hold-lifetime,protocol,rules,storage,sub-agents,timeline,vouches}.test.ts",
      "test/assurance/{lead-up,sample-drills}.test.ts",
    ]
  : [];

type Project = TestProjectInlineConfiguration;

function onDatabase(database: "embedded" | "postgres", name: string, include: string[], exclude: string[]): Project {
  const globalSetup = `test/support/global-setup-${database}.ts`;
  const env = { PAUSEPOINT_TEST_DATABASE: database };
  const setupFiles = "test/support/offline.ts";
  return {
    extends: true,
    test: { name, include, exclude: [...exclude, "test/newest/**"], env, globalSetup, setupFiles },
  };
}

const unit: Project = {
  extends: true,
  test: {
    name: "unit",
    include: ["**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules/**", "**/dist/**", ".next/**", ".cache/**", "e2e/**", "test/**"],
  },
};

// `npm run test:slow` runs the projects whose names begin with "slow", and `npm test` runs the others.
const projects = [
  unit,
  onDatabase("embedded", "embedded", quickOnEmbedded, [postgresOnly, slowTests]),
  onDatabase("embedded", "slow-embedded", [everyTest], [postgresOnly, slowTests, ...quickOnEmbedded, ...onOneDatabase]),
  onDatabase("postgres", "postgres", hasPostgres ? [everyTest] : [], [embeddedOnly, slowTests]),
  onDatabase("postgres", "slow", hasPostgres ? [slowTests] : [], []),
];

/**
 * On a fresh clone Vitest knows no durations, and starts a project's largest files first. The adapters' file is the
 * smallest and by far the longest to run, so it would start last and keep the run waiting.
 */
class AdaptersFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (moduleId.includes("/test/sdk/adapters/") ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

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
    // These tests often wait on other processes, so it takes more workers than cores to keep the machine busy. The cap
    // keeps their servers within the connections that the shared PostgreSQL allows.
    maxWorkers: Math.min(availableParallelism() + 1, 12),
    sequence: { sequencer: AdaptersFirst },
    // A process for each file would load the server's modules, and compile PGlite, over and over.
    isolate: false,
    projects,
  },
});

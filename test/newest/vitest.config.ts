import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

// For `npm run test:newest`, which chooses among these files. As in the usual projects, the unit tests share no process
// with the others, some of which replace `fetch`.
export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    projects: [
      { extends: true, test: { name: "unit", include: ["sdk/src/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "postgres",
          include: ["test/**/*.test.ts"],
          env: { PAUSEPOINT_TEST_DATABASE: "postgres" },
          globalSetup: "test/support/global-setup-postgres.ts",
        },
      },
    ],
  },
});

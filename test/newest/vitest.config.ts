import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

// For `npm run test:newest`, which chooses among these files.
export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    projects: undefined,
    name: "newest",
    include: ["{sdk/src,test}/**/*.test.ts"],
    env: { PAUSEPOINT_TEST_DATABASE: "postgres" },
    globalSetup: "test/support/global-setup-postgres.ts",
  },
});

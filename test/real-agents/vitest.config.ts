import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

// For `npm run test:real-agents`. The server uses the embedded database, because PostgreSQL refuses to run as the root
// of a user namespace.
export default defineConfig({
  resolve: usual.resolve,
  test: {
    include: ["test/real-agents/*.real.ts"],
    reporters: "verbose",
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxConcurrency: 2,
  },
});

import { createRequire } from "node:module";

// The frameworks depend on CommonJS packages, which find no `require` in an ES module bundle.
globalThis.require = createRequire(import.meta.url);

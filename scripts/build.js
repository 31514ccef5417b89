import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale(process.argv.slice(2));

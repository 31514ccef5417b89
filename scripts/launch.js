import { installIfStale } from "./install.js";
import { stopWithNpm } from "./stop-with-npm.js";
import { buildIfStale } from "./targets.js";

stopWithNpm();
installIfStale();
await buildIfStale();
// In this process, so that the command gets our arguments and signals.
await import("../bin/pausepoint.js");

import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
// In this process, so that the command gets our arguments and the signals that npm passes on.
await import("../bin/pausepoint.js");

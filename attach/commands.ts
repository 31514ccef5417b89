import type { Command } from "commander";

/** The commands that put another program's tools behind the gate. They need nothing of the server. */
export const attachCommands: Command[] = [];

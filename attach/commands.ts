import { Command } from "commander";

const attachCommand = new Command("attach").description(
  "change a program's configuration, so that its tools stop when it is paused",
);

/** The commands that put another program's tools behind the gate. They need nothing of the server. */
export const attachCommands: Command[] = [attachCommand];

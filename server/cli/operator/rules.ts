import { Command } from "commander";
import { addCommand, editCommand, listCommand, removeCommand } from "./rules-manage";
import { resumeCommand, tripsCommand } from "./rules-trips";
import { tryCommand } from "./rules-try";

export const rulesCommand = new Command("rules")
  .helpGroup("Commands for a running server:")
  .description("manage and try the rules that pause a runaway, and resume their trips")
  .addCommand(listCommand, { isDefault: true })
  .addCommand(addCommand)
  .addCommand(editCommand)
  .addCommand(removeCommand)
  .addCommand(tryCommand)
  .addCommand(tripsCommand)
  .addCommand(resumeCommand);

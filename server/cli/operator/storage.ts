import { InvalidArgumentError } from "commander";
import {
  describeHeldBack,
  describeTrimming,
  formatGrowth,
  formatSize,
  growthHeading,
  HOW_ESTIMATED,
  HOW_TO_WRITE_AGE,
  hoursOfAge,
} from "@/lib/domain/upkeep/storage-words";
import { choiceOption, onlyOnce } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session, usageError } from "./command";
import { table, toned } from "./terminal";
import { ageOf, section } from "./words";

interface StorageOptions extends CommonOptions {
  trim?: "on" | "off";
  keep?: number | "default";
  reason?: string;
}

function hoursOrDefault(text: string): number | "default" {
  if (text.trim().toLowerCase() === "default") return "default";
  const hours = hoursOfAge(text);
  if (hours === undefined) throw new InvalidArgumentError(HOW_TO_WRITE_AGE);
  return hours;
}

async function storage({ api }: Session, { trim, keep, reason }: StorageOptions): Promise<Result> {
  if (trim !== undefined || keep !== undefined) {
    await api.call("configureTrimming", {
      enabled: trim && trim === "on",
      keepHours: keep === "default" ? null : keep,
      reason,
    });
  } else if (reason !== undefined) {
    throw usageError("--reason is for a change. Add --trim or --keep.");
  }
  const found = await api.call("getStorage", {});
  const { measuredAt, totalBytes, growthBytes, freeBytes, agents, trimming } = found;
  const heldBack = describeHeldBack(found.heldBackBy);
  const size = measuredAt
    ? `The database took ${formatSize(totalBytes)}, ${ageOf(measuredAt)} ago. ${growthHeading(found)}: ${formatGrowth(growthBytes)}.`
    : "The database has not been measured yet.";
  const rows = agents.map((each) => [each.agent, formatSize(each.bytes), formatGrowth(each.growthBytes)]);
  return {
    json: found,
    lines: [
      size,
      ...(freeBytes === null ? [] : [`Its disk has ${formatSize(freeBytes)} free.`]),
      trimming.trimsAfterHours === null ? toned("warn", describeTrimming(trimming)) : describeTrimming(trimming),
      ...(heldBack ? [toned("warn", heldBack)] : []),
      ...(rows.length > 0 ? section([...table(["AGENT", "SIZE", "GROWTH"], rows), toned("faint", HOW_ESTIMATED)]) : []),
    ],
  };
}

export const storageCommand = operatorCommand("storage", ["", "--trim on --keep 7d"])
  .description("show the database's size by agent, or set how unfinished runs are trimmed")
  .addOption(choiceOption("--trim <on|off>", "whether to delete the old history of unfinished runs", ["on", "off"]))
  .option("--keep <age>", 'how much history they keep, such as 6h or 7d, or "default"', hoursOrDefault)
  .option("--reason <text>", "why, for the audit trail", onlyOnce)
  .action((options: StorageOptions) => operate(options, (session) => storage(session, options)));

import { calendarCommand } from "./calendar";
import { doctorCommand } from "./doctor";
import { drillCommand } from "./drill";
import { followCommand } from "./follow";
import { killCommand } from "./kill";
import { pauseCommand } from "./pause";
import { pricesCommand } from "./prices";
import { projectsCommand } from "./projects";
import { rejectCommand } from "./reject";
import { resolveCommand } from "./resolve";
import { resumeCommand } from "./resume";
import { reviewCommand } from "./review";
import { rulesCommand } from "./rules";
import { runsCommand } from "./runs";
import { scheduleCommand } from "./schedule";
import { startCommand } from "./start";
import { statusCommand } from "./status";
import { storageCommand } from "./storage";
import { storyCommand } from "./story";
import { trustCommand } from "./trust";
import { usageCommand } from "./usage";

/** The commands for a running server. They use only its public HTTP API. */
export const operatorCommands = [
  statusCommand,
  runsCommand,
  storyCommand,
  startCommand,
  followCommand,
  pauseCommand,
  resumeCommand,
  killCommand,
  resolveCommand,
  rejectCommand,
  usageCommand,
  pricesCommand,
  rulesCommand,
  drillCommand,
  scheduleCommand,
  calendarCommand,
  trustCommand,
  reviewCommand,
  storageCommand,
  doctorCommand,
  projectsCommand,
];

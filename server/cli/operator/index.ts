import { killCommand } from "./kill";
import { pauseCommand } from "./pause";
import { resumeCommand } from "./resume";
import { runsCommand } from "./runs";
import { startCommand } from "./start";
import { statusCommand } from "./status";

/** They speak only to the public HTTP API. */
export const operatorCommands = [statusCommand, runsCommand, startCommand, pauseCommand, resumeCommand, killCommand];

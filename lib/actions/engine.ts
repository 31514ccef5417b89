"use server";

import { configureAgent } from "@/lib/services/engine/agents/configure";
import { configureFleet } from "@/lib/services/engine/agents/fleet-settings";
import { rejectEffect, resolveEffect } from "@/lib/services/engine/effects/decide";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { skipMessage } from "@/lib/services/engine/messages/skip";
import { createRule, deleteRule, editRule } from "@/lib/services/engine/rules/change";
import { removePrice, setPrice } from "@/lib/services/engine/rules/prices";
import { resumeTrip } from "@/lib/services/engine/rules/resume-trip";
import { abortEffects } from "@/lib/services/engine/runs/abort";
import { acceptRestore } from "@/lib/services/engine/runs/accept-restore";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { retryRun } from "@/lib/services/engine/runs/retry";
import { rewindRun } from "@/lib/services/engine/runs/rewind";
import { startRun } from "@/lib/services/engine/runs/start";
import { drainWorker } from "@/lib/services/engine/workers/drain";
import { action } from "./shared/action";

// Holds
export const placeHoldAction = action<"placeHold">(placeHold);
export const amendHoldAction = action<"amendHold">(amendHold);
export const releaseHoldAction = action<"releaseHold">(releaseHold);

// Rules
export const createRuleAction = action<"createRule">(createRule);
export const editRuleAction = action<"editRule">(editRule);
export const deleteRuleAction = action<"deleteRule">(deleteRule);
export const setPriceAction = action<"setPrice">(setPrice);
export const removePriceAction = action<"removePrice">(removePrice);
export const resumeTripAction = action<"resumeTrip">(resumeTrip);

// Runs
export const startRunAction = action<"startRun">(startRun);
export const resumeRunsAction = action<"resumeRuns">(resumeRuns);
export const killRunsAction = action<"killRuns">(killRuns);
export const abortEffectsAction = action<"abortEffects">(abortEffects);
export const eraseRunAction = action<"eraseRun">(eraseRun);

// Repairs
export const retryRunAction = action<"retryRun">(retryRun);
export const advanceRunAction = action<"advanceRun">(advanceRun);
export const rewindRunAction = action<"rewindRun">(rewindRun);
export const acceptRestoreAction = action<"acceptRestore">(acceptRestore);
export const resolveEffectAction = action<"resolveEffect">(resolveEffect);
export const rejectEffectAction = action<"rejectEffect">(rejectEffect);

// Messages
export const sendMessageAction = action<"sendMessage">(sendMessage);
export const skipMessageAction = action<"skipMessage">(skipMessage);

// Agents and workers
export const configureAgentAction = action<"configureAgent">(configureAgent);
export const configureFleetAction = action<"configureFleet">(configureFleet);
export const drainWorkerAction = action<"drainWorker">(drainWorker);

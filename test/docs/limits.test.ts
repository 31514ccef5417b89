import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inputLimits } from "@/attach/hooks/hook/input";
import { waitSeconds } from "@/attach/hooks/programs/names";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { MAX_PROJECTS } from "@/lib/contract/access/projects";
import {
  MAX_CALENDAR_DAYS,
  MAX_CALENDAR_ENTRIES,
  MAX_DRY_RESUME_SAMPLE,
  MAX_LIVE_SAMPLE,
  MAX_SCHEDULED_AT_ONCE,
  MAX_SCHEDULES,
} from "@/lib/contract/assurance/codes";
import { MAX_PRICES, ruleLimits, sessionLimits } from "@/lib/contract/engine/codes";
import { MAX_BLACKOUTS, maxPasswordLength, minPasswordLength } from "@/lib/contract/shared/codes";
import { MAX_IDS } from "@/lib/contract/shared/inputs";
import { MAX_VERDICT_CHANGES } from "@/lib/domain/assurance/trust/history";
import { TOOL_NAME_LENGTH, TOOLS_PER_AGENT, TOOLS_PER_RUN } from "@/lib/domain/engine/usage/tally";
import { TOOLS_WITH_SERIES } from "@/lib/services/upkeep/usage-metrics";
import { UNSEEN_OUTPUT_BYTES } from "@/sdk/src/ai/transcript";
import { MOST_BODY_BYTES, MOST_COMPRESSED_BYTES } from "@/sdk/src/fetch/stored-body";
import { limits } from "@/sdk/src/protocol";

const page = readFileSync("docs/limits.md", "utf8");
const bytesIn = { KiB: 1024, MiB: 1024 * 1024 };

test("the page of limits has the figures that the code exports", () => {
  const rows = [...page.matchAll(/^\| (.+?) +\| ([\d,]+)(?: (KiB|MiB))? +\|/gm)].map(([, what, figure, unit]) => [
    what,
    Number(figure.replaceAll(",", "")) * (bytesIn[unit] ?? 1),
  ]);
  expect(Object.fromEntries(rows)).toMatchObject({
    "a run's state": limits.stateBytes,
    "an input, a result, a message or a stored error": limits.valueBytes,
    "a response of `pausableFetch`": MOST_BODY_BYTES,
    "the same, compressed with gzip": MOST_COMPRESSED_BYTES,
    "an effect's or a call's `details`": limits.detailsBytes,
    "levels of nesting in a value": limits.nesting,
    "characters in an operation's key": limits.keyLength,
    "characters in an operation's label, a progress note or an error message on screen": limits.textLength,
    "operations in a function agent's journal": limits.journalOperations,
    "results in a function agent's journal": limits.journalBytes,
    "[tools' outputs that the model did not see](ai-sdk.md#what-differs), in a run of the AI SDK": UNSEEN_OUTPUT_BYTES,
    "effects of one attached run": limits.journalOperations,
    "open effects of an attached run": sessionLimits.openEffects,
    "held effects of an attached run": sessionLimits.heldEffects,
    "minutes in a `waitMs`": sessionLimits.waitMs / 60_000,
    "a hook's input": inputLimits.bytes,
    "seconds for a hook's input to end": inputLimits.ms / 1000,
    "seconds in a hook's `--wait`": waitSeconds.most,
    "one MCP message": gatewayLimits.messageBytes,
    "what a client leaves unread on one stream": gatewayLimits.unreadBytes,
    "open requests of one MCP client": gatewayLimits.openRequests,
    "clients of one listener": gatewayLimits.clients,
    "connections to one listener": gatewayLimits.connections,
    "reports that wait for Pausepoint, for one client": gatewayLimits.unsentReports,
    "reads that wait to be reported, for one client": gatewayLimits.unsentReads,
    "results kept for one client's retries": gatewayLimits.keptResults,
    "a result kept for a retry": gatewayLimits.keptResultBytes,
    "pages of tools read for their hints": gatewayLimits.toolPages,
    "seconds in `--wait`": gatewayLimits.waitSeconds,
    rules: ruleLimits.perProject,
    "names in a rule's `except`": ruleLimits.exemptions,
    "a rule's limit on repeats, effects, failures or dollars": ruleLimits.count,
    "days in a rule's `windowMs`, or in a try's `withinMs`": ruleLimits.longestWindowMs / 86_400_000,
    "names of tools and models in one agent's usage": TOOLS_PER_AGENT,
    "models with a price": MAX_PRICES,
    "names that one run is found by": TOOLS_PER_RUN,
    "characters in such a name": TOOL_NAME_LENGTH,
    "tools and models that have series in [`/metrics`](metrics.md)": TOOLS_WITH_SERIES,
    "projects on a server": MAX_PROJECTS,
    "ids in one request": MAX_IDS,
    "runs in a batch": limits.runsPerBatch,
    "items for one run in a batch": limits.itemsPerRun,
    "the chunks of one run, retracted and trimmed ones included": limits.streamBytes,
    "a run's chunks that the server has yet to store": limits.unsentChunkBytes,
    "values in a `chunks` item": limits.chunksPerItem,
    "notes in a batch": limits.notesPerBatch,
    "[deltas](encoding.md#deltas) since the last whole state": limits.deltasPerChain,
    "past verdicts kept for one agent": MAX_VERDICT_CHANGES,
    "runs in a live drill": MAX_LIVE_SAMPLE,
    "runs in a dry resume": MAX_DRY_RESUME_SAMPLE,
    "drill schedules": MAX_SCHEDULES,
    "blackout windows in a schedule": MAX_BLACKOUTS,
    "agents scheduled in one request": MAX_SCHEDULED_AT_ONCE,
    "days in one request for the calendar": MAX_CALENDAR_DAYS,
    "entries listed for one day of the calendar": MAX_CALENDAR_ENTRIES,
  });
  expect(page).toContain(`A password has ${minPasswordLength} to ${maxPasswordLength} characters.`);
});

test("the README's headline limits are the code's", () => {
  const [state, value] = [limits.stateBytes, limits.valueBytes].map((bytes) => bytes / bytesIn.MiB);
  expect(readFileSync("README.md", "utf8")).toContain(
    `A state may be ${state} MiB, and an input or result ${value} MiB.`,
  );
});

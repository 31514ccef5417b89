import type { RunWarning } from "@/lib/contract/engine/runs";
import type { PauseRecord, RunRecord } from "@/lib/domain/engine/model/records";
import { formatBytes, formatCount } from "@/lib/domain/shared/format";
import { describeWarning, limits, type Note } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";

type WarningNote = Extract<Note, { type: "warning" }>;

/** The share of a journal's limits at which its run gets a warning. */
const LONG_JOURNAL_SHARE = 0.1;

function warn(draft: RunDraft, warning: RunWarning, pause: PauseRecord | null): void {
  const { run } = draft;
  run.warnings = [...(run.warnings ?? []).filter(({ code }) => code !== warning.code), warning];
  draft.record("run.warned", { ...warning, pauseId: pause?.id ?? null }, { holdId: pause?.holdId });
}

/** A run also stops, and is replayed, for other reasons than a pause. Those must not reach an old hold's review. */
function isCausedBy(pause: PauseRecord | null, { code, step }: WarningNote): boolean {
  if (code === "effect_not_done") return false;
  return code === "details_changed" ? pause?.step === step : pause?.resumeStartedAt === null;
}

export function noteWarning(draft: RunDraft, note: WarningNote): void {
  const { code } = note;
  const { run, pause } = draft;
  const message = describeWarning(note);
  const isOfPause = isCausedBy(pause, note);
  const isKnown = run.warnings?.some((known) => known.message === message);
  if (isOfPause || !isKnown) warn(draft, { code, message }, isOfPause ? pause : null);
}

const isLong = ({ journalLength, journalBytes }: RunRecord): boolean =>
  journalLength >= limits.journalOperations * LONG_JOURNAL_SHARE ||
  journalBytes >= limits.journalBytes * LONG_JOURNAL_SHARE;

/** Gives or takes back the warning of a long journal. Call this whenever the journal's size has changed. */
export function watchJournal(draft: RunDraft): void {
  const { run } = draft;
  // An attached run is never replayed.
  if (run.session) return;
  const isWarned = run.warnings?.some(({ code }) => code === "long_journal") ?? false;
  if (isLong(run) === isWarned) return;
  if (isWarned) {
    run.warnings = run.warnings?.filter(({ code }) => code !== "long_journal") ?? null;
    return;
  }
  const size = `${formatCount(run.journalLength)} operations and ${formatBytes(run.journalBytes)}`;
  const most = `${formatCount(limits.journalOperations)} operations or ${formatBytes(limits.journalBytes)}`;
  const message = `Its journal has reached ${size}, and each resume replays it all. A function agent fails at ${most}.`;
  warn(draft, { code: "long_journal", message }, null);
}

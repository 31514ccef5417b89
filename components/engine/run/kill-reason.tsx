import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

/** The kill's own count of unknown effects is history: they can be settled, or land, afterwards. */
function describeEffects({ leaks }: RunSummary, unknownAtKill: number, unknownNow: number): string {
  if (unknownNow > 0) return `Nobody knows yet whether ${plural(unknownNow, "effect")} happened.`;
  if (unknownAtKill === 0) return "No effect is unknown.";
  const known = `The outcome of ${unknownAtKill === 1 ? "the effect" : `all ${unknownAtKill} effects`} that it left in doubt is known.`;
  return leaks > 0 ? `${known} The run has ${plural(leaks, "leak")}, listed below.` : known;
}

export function KillReason({
  run,
  timeline: { kill, unknownEffects },
}: {
  run: RunSummary;
  timeline: TimelineOutline;
}) {
  if (kill?.subject.type !== "event" || kill.subject.event.type !== "run.killed") return null;
  const { actor, data } = kill.subject.event;
  return (
    <p className="text-ink-soft">
      {actor?.name}: “{data.reason}”. {!run.session && `Unsaved work: ${formatDuration(data.workLostMs)}. `}
      {describeEffects(run, data.unknownEffects, unknownEffects)}
    </p>
  );
}

import type { PauseDetail } from "@/lib/contract/engine/pauses";
import { describeUnfinishedDrain } from "@/lib/domain/engine/views/attached-words";
import { outcomeWords } from "./answer";

export function describeOutcome(pause: PauseDetail): string {
  const { outcome, clean, phase, overdue } = pause;
  const pausing = phase === "signal" ? "Not acknowledged" : "Still pausing";
  const stopped = outcome === "clean" && !clean ? "Not clean: in doubt" : outcome && outcomeWords[outcome];
  const settled = clean && pause.settledDoubts?.length ? "In doubt at the stop, since settled" : undefined;
  const words = describeUnfinishedDrain(pause) ?? settled ?? stopped ?? pausing;
  return overdue ? `${words}, overdue` : words;
}

import type { EvidenceIndex } from "./evidence-index";

export function* checkProbes(indexed: EvidenceIndex): Iterable<string> {
  for (const { replica, after, gotThrough, waitedMs } of indexed.evidence.observations.probes) {
    if (!gotThrough) yield `${replica} still failed to take a Pause ${waitedMs} ms after the fault "${after}"`;
  }
}

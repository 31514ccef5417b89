import type { CaseFile } from "./case-file";

export function* checkGettingThrough(file: CaseFile): Iterable<string> {
  for (const { replica, after, gotThrough, waitedMs } of file.evidence.diary.probes) {
    if (!gotThrough) yield `${replica} still failed to take a Pause ${waitedMs} ms after the fault "${after}"`;
  }
}

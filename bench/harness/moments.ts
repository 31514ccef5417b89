/** Something that happened inside a worker, as it tells its parent. */
export interface Moment {
  moment: "effect ended" | "call began";
  at: number;
}

/** Milliseconds on the monotonic clock that all of a machine's processes share. */
export function machineNow(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** A time of this process's `performance.now()`, on that clock. */
export function onMachineClock(performanceTime: number): number {
  return machineNow() - (performance.now() - performanceTime);
}

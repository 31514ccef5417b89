const samplesKept = 12;

/** The server's time, carried forward by the monotonic clock. The browser's own date is never read. */
export class ServerClock {
  private offsets: number[] = [];

  constructor(serverNow: number) {
    this.observe(serverNow);
  }

  observe(serverNow: number): void {
    this.offsets = [...this.offsets.slice(1 - samplesKept), serverNow - performance.now()];
  }

  /** Every sample is late by its time in transit, so the largest offset is the most accurate. */
  now(): number {
    return Math.round(performance.now() + Math.max(...this.offsets));
  }
}

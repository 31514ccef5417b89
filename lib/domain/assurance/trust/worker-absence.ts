/** How long one replica has seen each agent without a worker that takes runs. */
export class WorkerAbsence {
  private readonly lastOfferedAt = new Map<string, number>();
  private watchedSince = 0;

  /** Workers cannot connect to a server that is away, so `watchedSince` is when they could again. */
  observe(now: number, offeredAgents: string[], watchedSince: number): void {
    for (const agent of offeredAgents) this.lastOfferedAt.set(agent, now);
    this.watchedSince = watchedSince;
  }

  since(agent: string): number {
    return Math.max(this.watchedSince, this.lastOfferedAt.get(agent) ?? 0);
  }
}

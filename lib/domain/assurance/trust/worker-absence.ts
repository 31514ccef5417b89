/** How long one replica has seen each agent without a worker that takes runs. */
export class WorkerAbsence {
  private readonly lastOfferedAt = new Map<string, number>();
  private watchedSince = 0;

  /**
   * `watchedSince` is when workers could connect again after the server's last outage. Absence before that does not
   * count.
   */
  observe(now: number, offeredAgents: string[], watchedSince: number): void {
    for (const agent of offeredAgents) this.lastOfferedAt.set(agent, now);
    this.watchedSince = watchedSince;
  }

  since(agent: string): number {
    return Math.max(this.watchedSince, this.lastOfferedAt.get(agent) ?? 0);
  }
}

import type { Occurrence } from "@/lib/domain/alerts/records";

export interface PendingTrouble {
  /** Trouble with the same key counts once an hour, however many replicas or retries report it. */
  key: string;
  /** Asked once the database is back. Null if it has turned out to be nothing. */
  confirm(): Promise<Occurrence | null>;
}

const MOST_KEPT = 100;

/** Trouble that this process has met, kept in memory because the database may be the cause. It is lost at exit. */
export class AlertBacklog {
  private readonly certain = new Map<string, PendingTrouble>();
  /** Apart from the rest, because anyone can add to these while no token can be checked. */
  private readonly unverified = new Map<string, PendingTrouble>();

  /** Beyond the bound it is dropped: those already kept raise the alert. */
  add(trouble: PendingTrouble, { isVerified = true } = {}): void {
    const kept = isVerified ? this.certain : this.unverified;
    if (kept.size < MOST_KEPT || kept.has(trouble.key)) kept.set(trouble.key, trouble);
  }

  list(): PendingTrouble[] {
    return [...this.certain.values(), ...this.unverified.values()];
  }

  remove(raised: PendingTrouble[]): void {
    for (const { key } of raised) for (const kept of [this.certain, this.unverified]) kept.delete(key);
  }
}

declare module "@/lib/services/shared/context" {
  interface Services {
    alertBacklog: AlertBacklog;
  }
}

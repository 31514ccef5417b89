export interface Lock {
  holder: string;
  /** Rises each time the lock is taken, so that a write from an earlier holder can be told apart. */
  token: number;
  expiresAt: number;
}

/** Locks that expire unless they are renewed. */
export class Locks {
  readonly #locks = new Map<string, Lock>();
  #tokens = 0;

  current(name: string): Lock | undefined {
    const lock = this.#locks.get(name);
    if (lock && lock.expiresAt <= Date.now()) this.#locks.delete(name);
    return this.#locks.get(name);
  }

  acquire(name: string, holder: string, ttlMs: number): Lock | undefined {
    if (!this.current(name)) this.#locks.set(name, { holder, token: ++this.#tokens, expiresAt: Date.now() + ttlMs });
    return this.renew(name, holder, ttlMs);
  }

  renew(name: string, holder: string, ttlMs: number): Lock | undefined {
    const lock = this.current(name);
    return lock?.holder === holder ? Object.assign(lock, { expiresAt: Date.now() + ttlMs }) : undefined;
  }

  release(name: string, holder: string): void {
    if (this.current(name)?.holder === holder) this.#locks.delete(name);
  }
}

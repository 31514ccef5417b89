import type { Awaitable } from "./types.ts";

export interface LeaseIdentity {
  runId: string;
  /** The same for as long as the run has the lease, also when it is taken again. Use it as the holder's name. */
  leaseId: string;
}

/** `value`, if given, replaces the lease's value. */
export type Renewal<Value> = { held: true; value?: Value } | { held: false };

/** Something held in another system that expires. Any of these functions may be called twice, and on any worker. */
export interface LeaseDefinition<Args = unknown, Value = unknown> {
  /** How long the other system keeps it after `acquire` or `renew`. */
  ttlMs: number;
  /** While the run is paused: keep renewing it, or release it and take it again on resume. */
  onPause: "renew" | "release";
  /** Takes the lease in the other system. Throws if it is not available. */
  acquire(args: Args, lease: LeaseIdentity): Awaitable<Value>;
  /** Gives `held: false` if the other system says no, and throws if it could not be asked. */
  renew(value: Value, lease: LeaseIdentity & { args: Args }): Awaitable<Renewal<Value>>;
  release(value: Value, lease: LeaseIdentity & { args: Args }): unknown;
}

export type LeaseDefinitions = Record<string, LeaseDefinition>;

/** Names a lease that the run holds. It is plain data, so it can be kept in the state. */
export interface LeaseHandle<Value = unknown> {
  id: string;
  name: string;
  /** What `acquire` first gave. `ctx.leaseValue` has the current one. */
  value: Value;
}

export type LeaseArgs<Definition extends LeaseDefinition> = Parameters<Definition["acquire"]>[0];
export type LeaseValue<Definition extends LeaseDefinition> = Awaited<ReturnType<Definition["acquire"]>>;

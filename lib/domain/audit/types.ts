import type { ActorRef, Role } from "@/lib/domain/access";

/** Who did what, and why. */
export interface AuditRecord {
  actor: ActorRef & { role: Role };
  /** The command's name, such as `placeHold`. */
  action: string;
  reason: string | null;
  details: Record<string, unknown>;
  /** Fields that were given, but whose values the trail must not keep. */
  omitted: string[];
}

export interface AuditEntry extends AuditRecord {
  number: number;
  at: string;
  hash: string;
}

/** An entry's place in the chain. Its hash vouches for it and for all before it. */
export interface ChainHead {
  number: number;
  hash: string;
}

export interface ChainFault {
  /** The first entry that is not as it was written. */
  number: number;
  kind: "altered" | "removed" | "reordered" | "rewritten";
  message: string;
}

export interface Verification {
  intact: boolean;
  /** The newest entry, as `NUMBER:HASH`. Null if the trail is empty or broken. */
  head: string | null;
  entries: number;
  fault: ChainFault | null;
}

export interface AuditChoices {
  actions: string[];
  actors: ActorRef[];
}

import type { Actor } from "@/lib/domain/access";
import type { WorkerRecord } from "@/lib/domain/records";
import type { Item } from "@/sdk/src/protocol";

/** The worker whose items these are, whom its token stands for, and how long its admissions last. */
export type Sender = Pick<WorkerRecord, "id" | "agents" | "build"> & { actor: Actor; admissionMs: number };

export type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;

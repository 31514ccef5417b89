import type { Actor } from "@/lib/domain/access";
import type { WorkerRecord } from "@/lib/domain/records";
import type { AdmissionTerms } from "@/lib/domain/run/admissions";
import type { Item } from "@/sdk/src/protocol";

/** The worker whose items these are, and whom its token stands for. */
export type Sender = Pick<WorkerRecord, "id" | "agents" | "build"> & { actor: Actor; admissionTerms: AdmissionTerms };

export type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;

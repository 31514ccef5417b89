import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import type { Actor } from "@/lib/domain/shared/actors";
import type { Item } from "@/sdk/src/protocol";

/** The worker that sent a batch, with the actor that its token stands for and how long its admissions stay valid. */
export type Sender = Pick<WorkerRecord, "id" | "agents" | "build"> & { actor: Actor; admissionMs: number };

export type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;

export function isStopForPause(item: Item): item is ItemOf<"stopped"> & { cause: "pause" } {
  return item.type === "stopped" && item.cause === "pause";
}

/** A worker's item that breaks the protocol or a limit. Thrown before the item has changed anything. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

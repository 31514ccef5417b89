import type { Item } from "@/sdk/src/protocol";

export type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;

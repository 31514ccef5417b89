export * from "./ambiguity.ts";
export * from "./api.ts";
export * from "./batch.ts";
export * from "./codec/index.ts";
export * from "./delta.ts";
export * from "./limits.ts";
export * from "./worker.ts";

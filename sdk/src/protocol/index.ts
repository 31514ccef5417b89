export * from "./api.ts";
export * from "./batch.ts";
export * from "./limits.ts";
export * from "./worker.ts";

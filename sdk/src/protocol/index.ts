export * from "./ambiguity.ts";
export * from "./chunks.ts";
export * from "./codec/index.ts";
export * from "./constants.ts";
export * from "./delta.ts";
export * from "./limits.ts";
export * from "./project.ts";
export * from "./trace-context.ts";
export type * from "./types.generated.ts";

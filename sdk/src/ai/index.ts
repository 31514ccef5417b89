export type { ToolOptions } from "../adapter/options.ts";
export { currentToolCall, type ToolCall } from "../adapter/tool-call.ts";
export { type AiSdkInput, type AiSdkOptions, type AiSdkOutcome, fromAiSdk } from "./agent.ts";

import { checkInstalled } from "../adapter/versions.ts";

export type { ToolOptions } from "../adapter/options.ts";
export { currentToolCall, type ToolCall } from "../adapter/tool-call.ts";
export { fromLangGraph, type LangGraphOptions, type LangGraphOutcome } from "./agent.ts";
export type { PlainMessage } from "./values.ts";

checkInstalled("@langchain/langgraph", "@langchain/core");

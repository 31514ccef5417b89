import { checkInstalled } from "../adapter/versions.ts";

export type { ToolOptions } from "../adapter/options.ts";
export { currentToolCall, type ToolCall } from "../adapter/tool-call.ts";
export { type AiSdkInput, type AiSdkOptions, type AiSdkOutcome, fromAiSdk } from "./agent.ts";
export { type ResumeChatOptions, resumeChat, type StartChatOptions, startChat } from "./chat/routes.ts";
export type { ChatOptions } from "./chat-emitter.ts";

checkInstalled("ai");

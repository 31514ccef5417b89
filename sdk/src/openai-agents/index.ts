import { checkInstalled } from "../adapter/versions.ts";

export type { ToolOptions } from "../adapter/options.ts";
export { currentToolCall, type ToolCall } from "../adapter/tool-call.ts";
export {
  fromOpenAIAgents,
  type OpenAIAgentsInput,
  type OpenAIAgentsOptions,
  type OpenAIAgentsOutcome,
} from "./agent.ts";

checkInstalled("@openai/agents");

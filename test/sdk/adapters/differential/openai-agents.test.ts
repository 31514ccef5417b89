import { describe } from "vitest";
import { teams } from "./scenarios/openai-agents";
import { faithful } from "./support/faithful";

describe("the OpenAI Agents SDK", () => {
  for (const [name, scenario] of Object.entries(teams)) faithful(name, scenario);
});

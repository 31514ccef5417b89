import { describe } from "vitest";
import { graphs } from "./scenarios/langgraph";
import { faithful } from "./support/faithful";

describe("LangGraph", () => {
  for (const [name, scenario] of Object.entries(graphs)) faithful(name, scenario);
});

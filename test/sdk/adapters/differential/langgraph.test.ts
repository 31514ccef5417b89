import { faithful } from "./support/faithful";
import { graphScenario } from "./support/langgraph";
import { calls } from "./support/model";

faithful(
  "a model and its tools in a loop",
  graphScenario({
    graph: ({ loop, pay }) => loop([pay]).compile(),
    model: [calls("pay a", "pay b"), calls("pay c")],
    effects: ["pay a", "pay b", "pay c"],
  }),
);

export { dbos } from "./dbos/operator";
export { langGraph } from "./langgraph/operator";

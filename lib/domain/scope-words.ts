import type { Scope } from "@/sdk/src/protocol";
import { plural, shortId } from "./format";

export function describeScope(scope: Scope): string {
  if ("all" in scope) return "All runs";
  if ("agent" in scope) return `Agent ${scope.agent}`;
  if ("labels" in scope) {
    const pairs = Object.entries(scope.labels).map(([name, value]) => `${name}=${value}`);
    return `Runs labelled ${pairs.join(", ")}`;
  }
  const [only, ...more] = scope.runIds;
  return only && more.length === 0 ? `Run ${shortId(only)}` : plural(scope.runIds.length, "selected run");
}

import { InvalidArgumentError, Option } from "commander";
import { pairsOf, readLabels } from "@/lib/domain/shared/labels";
import type { Labels } from "@/sdk/src/protocol";

function addLabel(pair: string, earlier: Labels = {}): Labels {
  const labels = readLabels([...pairsOf(earlier), pair]);
  if (typeof labels === "string") throw new InvalidArgumentError(labels);
  return labels;
}

export function labelOption(description: string): Option {
  return new Option("--label <name=value>", `${description}; repeat it for several`).argParser(addLabel);
}

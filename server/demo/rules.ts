/** What an admin would set up before the agents start. A price or a rule that the folder already has stays as it is. */
import { models } from "@/examples/support/stand-in";
import type { Api } from "@/server/shared/api-client";

const PRICES = [
  { model: models.small, inputUsdPerMillion: 0.8, outputUsdPerMillion: 4 },
  { model: models.large, inputUsdPerMillion: 5, outputUsdPerMillion: 25 },
];

/** Its limit is above five, so that the fleet marks the run as repeating itself before the rule pauses it. */
const RUNAWAY_RULE = {
  name: "Repeated credit reports",
  scope: { agent: "runaway" },
  when: { repeats: 8 },
  mode: "pause",
} as const;

export async function setMissingPrices(api: Api): Promise<void> {
  const { items } = await api.call("listPrices", {});
  for (const price of PRICES) if (!items.some(({ model }) => model === price.model)) await api.call("setPrice", price);
}

export async function addRunawayRule(api: Api): Promise<void> {
  const { items } = await api.call("listRules", {});
  if (!items.some(({ name }) => name === RUNAWAY_RULE.name)) await api.call("createRule", RUNAWAY_RULE);
}

/** The lead-up in words, for the page, the exports and the command line. */
import type { LeadUp, RuleOffer, Sign } from "@/lib/contract/assurance/lead-up";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { tokensOf } from "@/lib/domain/engine/model/usage";
import { draftRulePath, rulePath } from "@/lib/domain/engine/rules/paths";
import { describeCondition, quoted } from "@/lib/domain/engine/rules/words";
import {
  formatCount,
  formatDuration,
  formatList,
  formatUsd,
  noData,
  plural,
  shortId,
} from "@/lib/domain/shared/format";
import type { Usage } from "@/sdk/src/protocol";

const nameRun = ({ runId, agent }: Sign): string => `run ${shortId(runId)} of ${agent}`;

function describeCost({ costUsd, unpriced }: Usage): string | null {
  return costUsd === null ? null : `${unpriced > 0 ? "at least " : ""}${formatUsd(costUsd)}`;
}

/** Such as "3 calls, 1,200 tokens and $0.40". Empty if nothing was used. */
function describeUsage(usage: Usage): string {
  const counts = { effect: usage.effects, call: usage.calls, token: tokensOf(usage) };
  const parts = Object.entries(counts).flatMap(([unit, count]) => (count > 0 ? plural(count, unit) : []));
  const cost = describeCost(usage);
  return formatList(cost ? [...parts, cost] : parts);
}

export function describeActivity({ from, to, runs, usage, landed, inFlight, isCut }: LeadUp): string {
  const span = `In the ${formatDuration(Date.parse(to) - Date.parse(from))} before the hold`;
  const cut = isCut ? " Earlier activity was more than a review reads." : "";
  if (runs === 0) return `${span}, no run in its scope ended a call or began an effect.${cut}`;
  const errors = usage.errors > 0 ? ` ${plural(usage.errors, "attempt")} failed.` : "";
  const cost = landed.costUsd === null ? "" : `, at a cost of ${formatUsd(landed.costUsd)}`;
  const effects = landed.effects > 0 ? `${plural(landed.effects, "effect")} landed${cost}.` : "No effect landed.";
  const open = inFlight > 0 ? ` ${plural(inFlight, "effect")} from before the hold may still land.` : "";
  return `${span}, ${plural(runs, "run")} used ${describeUsage(usage) || "nothing"}.${errors} ${effects}${open}${cut}`;
}

const signWords: Record<Sign["kind"], string> = {
  loop: "began to repeat itself",
  spending: "went far beyond its agent's usual spending",
  failures: "began a streak of failures",
  trip: "tripped a rule",
};

export function describeFirstSign({ firstSign, firstSignToHoldMs, caughtBy }: LeadUp): string {
  if (!firstSign)
    return "There was no sign of a runaway: no rule tripped, and no run was seen to repeat itself, to keep failing, or to use far more than its agent's completed runs.";
  if (caughtBy && firstSignToHoldMs === 0)
    return `The first sign was the trip that placed the hold, in ${nameRun(firstSign)}.`;
  const before = `${firstSign.beganEarlier ? "at least " : ""}${formatDuration(firstSignToHoldMs)} before the hold`;
  return `The first sign came ${before}, when ${nameRun(firstSign)} ${signWords[firstSign.kind] ?? "showed trouble"}.`;
}

/** A trip happens at one moment. Any other sign's text says how far it went after it first showed. */
export const timeWordOf = ({ kind }: Sign): string => (kind === "trip" ? "at" : "first seen at");

/** How a summary begins. Null if there was no sign of one. */
export function describeRunaway(leadUp: LeadUp): string | null {
  const [worst] = leadUp.signs;
  if (!worst) return null;
  const others = leadUp.runsWithSigns - 1;
  return [
    `Before the pause, ${nameRun(worst)} showed signs of a runaway${others > 0 ? `, as did ${plural(others, "other run")}` : ""}.`,
    worst.text,
    describeActivity(leadUp),
    describeFirstSign(leadUp),
  ].join(" ");
}

function describeOffer({ kind, rule, trippedAt, after }: RuleOffer, { to, firstSign }: LeadUp): string {
  const early = `${firstSign?.beganEarlier ? "at least " : ""}${formatDuration(Date.parse(to) - Date.parse(trippedAt))} before the hold`;
  const terms = `${describeCondition(rule.when)} · ${describeScope(rule.scope)}`;
  const lead =
    kind === "enforce"
      ? `The rule ${quoted(rule.name)} (${terms}) tripped ${early}, but it only observed.`
      : `A new rule (${terms}) would have tripped ${early}.`;
  const spared = describeUsage(after);
  return `${lead} ${spared ? `After that, the runs that it would have paused used ${spared}.` : "Its runs used nothing after that."}`;
}

/** What to say of rules, with a link. Null if no rule placed the hold and none is offered. */
export function ruleAdviceOf(leadUp: LeadUp): { title: string; text: string; action: string; path: string } | null {
  const { caughtBy, offer } = leadUp;
  if (caughtBy) {
    const text = `The rule ${quoted(caughtBy.name)} placed this hold.`;
    return { title: "A rule caught it", text, action: "See the rule", path: rulePath(caughtBy.ruleId) };
  }
  if (!offer) return null;
  return {
    title: "A rule would have caught it",
    text: describeOffer(offer, leadUp),
    ...(offer.ruleId
      ? { action: "Open the rule to let it pause", path: rulePath(offer.ruleId) }
      : { action: "Try this rule", path: draftRulePath(offer.rule) }),
  };
}

export const usageHeadings = ["Calls", "Effects landed", "Tokens", "Cost", "Errors"];

/** One row for each agent, followed by those of its tools. `cells` go under `usageHeadings`. */
export function usageRowsOf({ agents, tools }: LeadUp): { agent: string; tool: string | null; cells: string[] }[] {
  const cellsOf = ({ usage, landed }: Pick<LeadUp, "usage" | "landed">) => [
    formatCount(usage.calls),
    formatCount(landed.effects) + (usage.effects > landed.effects ? ` of ${formatCount(usage.effects)}` : ""),
    tokensOf(usage) > 0 ? formatCount(tokensOf(usage)) : noData,
    describeCost(usage) ?? noData,
    formatCount(usage.errors),
  ];
  return agents.flatMap(({ name: agent, ...sums }) => [
    { agent, tool: null, cells: cellsOf(sums) },
    ...tools.filter((tool) => tool.agent === agent).map((tool) => ({ agent, tool: tool.name, cells: cellsOf(tool) })),
  ]);
}

export function describeUnlistedTools({ unlistedTools }: LeadUp): string | null {
  return unlistedTools > 0 ? `The totals include ${plural(unlistedTools, "more tool")}.` : null;
}

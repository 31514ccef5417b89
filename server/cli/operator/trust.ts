import { Option } from "commander";
import { type Verdict, verdicts } from "@/lib/contract/assurance/codes";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, noData } from "@/lib/domain/shared/format";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { noSuchAgent } from "./lookup";
import { type Line, type Piece, type Tone, table, toned } from "./terminal";
import { ageOf, section } from "./words";

interface TrustOptions extends CommonOptions {
  require?: Verdict;
}

const tones: Record<Verdict, Tone> = { trusted: "good", at_risk: "warn", unproven: "warn", broken: "bad" };

function rowOf({ agent, verdict, provenAt, budget, figures: { resumes, latency } }: AgentTrust): Piece[] {
  return [
    agent,
    toned(tones[verdict], verdict.replace("_", " ")),
    provenAt ? `${ageOf(provenAt)} ago` : "never",
    resumes.total > 0 ? `${formatCount(resumes.succeeded)} of ${formatCount(resumes.total)}` : noData,
    formatDuration(latency.total?.p95Ms),
    formatDuration(totalOf(budget)),
  ];
}

function reasonLines({ agent, reasons, nextStep }: AgentTrust): Line[] {
  const next = nextStep ? [`  Next: ${nextStep}`] : [];
  return section([...reasons.map(({ message }) => `  ${message}`), ...next], agent);
}

async function trust({ api, url }: Session, names: string[], { require: least }: TrustOptions): Promise<Result> {
  const all = (await api.call("getTrust", {})).items;
  const known = all.map(({ agent }) => agent);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw noSuchAgent(unknown, known);

  const items = names.length > 0 ? all.filter(({ agent }) => names.includes(agent)) : all;
  const verdict = verdicts.find((worst) => items.some((item) => item.verdict === worst)) ?? null;
  const explained = items.filter((item) => names.length > 0 || item.verdict !== "trusted");
  const headings = ["AGENT", "VERDICT", "PROVEN", "RESUMES", "PAUSE P95", "BUDGET"];
  return {
    json: { verdict, items },
    lines:
      verdict === null
        ? [`No agent has connected yet. See ${url}/connect.`]
        : [...table(headings, items.map(rowOf)), ...explained.flatMap(reasonLines)],
    // With no agents, nothing has been proven.
    isNo: least !== undefined && (verdict === null || verdicts.indexOf(verdict) < verdicts.indexOf(least)),
  };
}

export const trustCommand = operatorCommand("trust", ["", "refunds --require trusted"])
  .description("say whether each agent can be trusted to pause and resume")
  .argument("[agents...]", "only these agents")
  .addOption(
    new Option("--require <verdict>", "exit 1 if any agent's verdict is worse than this").choices(verdicts.slice(1)),
  )
  .action((names: string[], options: TrustOptions) => operate(options, (session) => trust(session, names, options)));

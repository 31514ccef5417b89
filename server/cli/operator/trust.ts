import { type Verdict, verdicts } from "@/lib/contract/assurance/codes";
import type { AgentTrust, VerdictHistory } from "@/lib/contract/assurance/trust";
import { describeLength, NO_CHECKS } from "@/lib/domain/assurance/trust/history";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, noData } from "@/lib/domain/shared/format";
import { choiceOption } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { whereItLooked } from "./coverage";
import { agentAmong } from "./lookup";
import { type Line, type Piece, type Tone, table, toned } from "./terminal";
import { ageOf, section } from "./words";

interface TrustOptions extends CommonOptions {
  require?: Verdict;
  history?: boolean;
}

const tones: Record<Verdict, Tone> = { trusted: "good", at_risk: "warn", unproven: "warn", broken: "bad" };

const HISTORY_SHOWN = 50;

function verdictWord(verdict: Verdict | null): Piece {
  return verdict ? toned(tones[verdict], verdict.replace("_", " ")) : toned("faint", noData);
}

function rowOf({
  agent,
  attached,
  attachedOnly,
  verdict,
  provenAt,
  budget,
  figures: { resumes, latency },
}: AgentTrust): Piece[] {
  const clean = resumes.total > 0 ? `${formatCount(resumes.succeeded)} of ${formatCount(resumes.total)}` : noData;
  return [
    attached ? `${agent} (${attachedOnly ? "" : "also "}attached)` : agent,
    verdictWord(verdict),
    provenAt ? `${ageOf(provenAt)} ago` : "never",
    attachedOnly ? "none to prove" : clean,
    formatDuration(latency.total?.p95Ms),
    formatDuration(totalOf(budget)),
  ];
}

function reasonLines({ agent, verdict, reasons, nextStep }: AgentTrust): Line[] {
  const next = nextStep ? [`  Next: ${nextStep}`] : [];
  // A milder reason may come first, and must not be taken for the cause of the verdict.
  const lines = reasons.map(
    (reason) => `  ${reason.message}${reason.verdict === verdict ? "" : ` (${reason.verdict.replace("_", " ")})`}`,
  );
  return section([...lines, ...next], agent);
}

function historyLines(agent: string, { items, nextCursor, checkedAt }: VerdictHistory): Line[] {
  const rows = items.flatMap((span) => {
    const [why = NO_CHECKS, ...more] = span.reasons.map(({ message }) => message);
    const first = [`${span.from.slice(0, 19)}Z`, verdictWord(span.verdict), describeLength(span, checkedAt), why];
    return [first, ...more.map((message) => ["", "", "", message])];
  });
  const last = nextCursor
    ? "Earlier verdicts are on its Trust page, and in the API."
    : `No data${rows.length > 0 ? " before that" : " yet"}.`;
  return section([...table(["FROM", "VERDICT", "LASTED", "WHY"], rows, "  "), `  ${last}`], `${agent} over time`);
}

async function trust(session: Session, typedNames: string[], options: TrustOptions): Promise<Result> {
  const { api, linkTo } = session;
  const { require: least } = options;
  const all = (await api.call("getTrust", {})).items;
  const known = all.map(({ agent }) => agent);
  const names = typedNames.map((typed) => agentAmong(typed, known));

  const items = names.length > 0 ? all.filter(({ agent }) => names.includes(agent)) : all;
  const verdict = verdicts.find((worst) => items.some((item) => item.verdict === worst)) ?? null;
  const histories = new Map<string, VerdictHistory>();
  for (const { agent } of options.history ? items : [])
    histories.set(agent, await api.call("listVerdictHistory", { agent, limit: HISTORY_SHOWN }));
  const explained = items.filter((item) => names.length > 0 || item.verdict !== "trusted" || item.attachedOnly);
  const headings = ["AGENT", "VERDICT", "PROVEN", "RESUMES", "PAUSE P95", "BUDGET"];
  return {
    json: { verdict, items: items.map((item) => ({ ...item, history: histories.get(item.agent) })) },
    lines:
      verdict === null
        ? [`No agent has connected yet. See ${linkTo("/connect")}.`, ...(await whereItLooked(session))]
        : [
            ...table(headings, items.map(rowOf)),
            ...explained.flatMap(reasonLines),
            ...[...histories].flatMap(([agent, history]) => historyLines(agent, history)),
          ],
    // With no agents, nothing has been proven.
    isNo: least !== undefined && (verdict === null || verdicts.indexOf(verdict) < verdicts.indexOf(least)),
  };
}

export const trustCommand = operatorCommand("trust", ["", "refunds --require trusted", "refunds --history"])
  .description("say whether each agent can be trusted to pause and resume, worst first")
  .argument("[agents...]", "only these agents")
  .option("--history", `also list each agent's last ${HISTORY_SHOWN} verdicts, with when and why`)
  .addOption(choiceOption("--require <verdict>", "exit 1 if any agent's verdict is worse than this", verdicts.slice(1)))
  .action((names: string[], options: TrustOptions) => operate(options, (session) => trust(session, names, options)));

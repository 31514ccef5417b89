/** Attached agents, which use the gate API through the proxy as the gateway and the hooks do, and their operator. */
import { randomUUID } from "node:crypto";
import { type EffectRef, type EndReport, Session, throughOutage } from "@/attach/gate/session";
import type { GateAnswer } from "@/lib/contract/engine/sessions";
import { Transport } from "@/sdk/src/http/transport";
import type { Random } from "../shared/random";
import { ATTACHED_AGENT, budget, type EffectRequest, now, PAYMENT, USED } from "../shared/workload";
import type { Ledger } from "../world/ledger";
import { type Operator, PAGE } from "./operator";

/** Both are so short that the faults make effects expire, and runs end for their silence. */
const TIMEOUT_MS = 1500;
const IDLE_MS = 3000;

/** An attached agent declares nothing, so an operator gives it its budget, once it has had a run. */
export async function introduceAttachedAgent({ server, signal }: Operator): Promise<void> {
  const transport = new Transport(server);
  const session = new Session(transport, { agent: ATTACHED_AGENT, key: "first" });
  await session.open(signal);
  await session.end(signal);
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
  const patch = { method: "PATCH", headers, body: JSON.stringify({ budget }) };
  const answer = await fetch(`${server.url}/api/v1/agents/${ATTACHED_AGENT}`, patch);
  if (!answer.ok) throw new Error(`The attached agent's budget was refused: ${await answer.text()}`);
}

/** One session. Its agent pays order after order, and is careless: it tries again after any error. */
export class AttachedAgent {
  private readonly session: Session;
  private readonly willBeKilled: boolean;

  constructor(
    private readonly operator: Operator,
    private readonly ledger: Ledger,
    private readonly random: Random,
    private readonly team: string,
  ) {
    const options = { agent: ATTACHED_AGENT, key: randomUUID(), labels: { team }, idleMs: IDLE_MS };
    this.session = new Session(new Transport(operator.server), options);
    this.willBeKilled = random.chance(0.1);
  }

  async work(goesOn: () => boolean): Promise<void> {
    const { operator, random, session } = this;
    const orders = random.between(3, 12);
    for (let order = 0; order < orders && goesOn(); order++) {
      for (let tries = 1; await this.isWorthAnotherTry(order, tries); tries++);
      await operator.rest(random.between(0, 300));
    }
    if (this.willBeKilled) {
      const id = this.note((await throughOutage(() => session.open(), operator.signal)).id);
      await operator.ignoringConflict((once) => operator.client.kill(id, { ...once, reason: "Chaos" }));
    }
    // The others fall silent.
    if (random.chance(0.7)) await throughOutage(() => session.end(), operator.signal);
  }

  private async isWorthAnotherTry(order: number, tries: number): Promise<boolean> {
    const { operator, random, session } = this;
    const key = `plain:${order}:${tries}`;
    const asked = { askedAt: now(), askedOn: Date.now() };
    const answer = await this.passGate(key, order);
    if (answer.decision !== "admitted") return false;

    const { sessionId: runId, effectId: idempotencyKey } = answer;
    const began = { beganAt: now(), beganOn: Date.now() };
    const names = { runId, agent: ATTACHED_AGENT, step: 0, key, order: `the order ${order} of run ${runId}` };
    const report: EndReport =
      began.beganOn < Date.parse(answer.expiresAt as string)
        ? await this.pay({ ...names, ...asked, ...began, idempotencyKey, stepCall: ATTACHED_AGENT, plan: "none" })
        : { outcome: "failed", notPerformed: true };
    // As a coding agent does that fires no hook after its tool.
    if (random.chance(0.04)) return false;
    await session.report(answer, report, operator.signal);
    return report.outcome !== "succeeded";
  }

  private async passGate(key: string, order: number): Promise<GateAnswer & EffectRef> {
    const { operator, session } = this;
    const request = { key, name: PAYMENT, details: { order }, waitMs: 500, timeoutMs: TIMEOUT_MS };
    const requestKey = randomUUID();
    for (;;) {
      const answer = await throughOutage(() => session.ask(request, { requestKey }), operator.signal);
      this.note(answer.sessionId);
      if (answer.decision !== "held") return answer;
      if (answer.heldFor === "unknown_effect") await this.settleUnknowns(answer.sessionId);
    }
  }

  private async pay(request: EffectRequest): Promise<EndReport> {
    await this.operator.rest(this.random.between(0, 200));
    try {
      const answer = await fetch(`${this.ledger.url}/perform`, { method: "POST", body: JSON.stringify(request) });
      return { outcome: answer.ok ? "succeeded" : "failed", result: await answer.text(), usage: USED };
    } catch {
      return { outcome: "unknown" };
    }
  }

  private async settleUnknowns(runId: string): Promise<void> {
    const { operator, ledger } = this;
    const { items } = await operator.retrying((once) => operator.client.effects(runId, { ...once, limit: PAGE }));
    for (const { id } of items.filter(({ status }) => status === "unknown"))
      await operator.ignoringConflict((once) =>
        operator.client.resolve(runId, id, { ...once, ...ledger.investigate(id) }),
      );
  }

  private note(runId: string): string {
    this.operator.observations.runs.set(runId, { team: this.team, messageIds: [], killAsked: this.willBeKilled });
    return runId;
  }
}

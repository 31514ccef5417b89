import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { z } from "zod";
import { queryRows } from "@/db/database";
import { operations } from "@/lib/contract/operations";
import { firstCheckpoint, intent } from "@/test/support/bare-worker";
import { serviceWorker } from "@/test/support/service-worker";
import { waitFor } from "@/test/support/wait";

/** This is in every name, label and reason of the furnished project, and in nothing else. */
export const MARK = "classified";

/** Gives a project one of everything that has an id, and gives those ids by the names that inputs have for them. */
export async function furnish(company, project: string): Promise<Record<string, string>> {
  const [api, caller] = [company.rootIn(project), await company.callerIn(project)];
  const worker = await serviceWorker({ ...caller, actor: { ...caller.actor, id: "admin-token" } }, ["refunds", MARK]);
  const { id: runId } = await api.post("/runs", { agent: "refunds", input: MARK, labels: { [MARK]: MARK } });
  const run = await waitFor("a claim", async () => (await worker.claim())[0]);
  await run.send(firstCheckpoint);
  await run.send(intent(MARK));
  const { id: holdId } = await api.post("/holds", { scope: { agent: "refunds" }, reason: MARK });
  const review = `/holds/${holdId}/review`;
  await api.post(`${review}/open`);
  await api.post(`${review}/notes`, { at: new Date(), text: MARK });
  await api.post(`${review}/actions`, { text: MARK });
  const schedule = await api.post("/drill-schedules", {
    agent: MARK,
    kind: "restore",
    cadence: { every: "cron", cron: "0 0 1 1 *" },
  });
  const drill = await api.post("/drills", { agent: MARK, kind: "restore" });
  const destination = await api.post("/alert-destinations", {
    name: MARK,
    kind: "webhook",
    url: `${company.url}/${MARK}`,
    alertKinds: ["disk_low"],
  });
  const message = await api.post(`/runs/${runId}/messages`, { body: MARK });

  const { id: sessionId } = await api.post("/sessions", { agent: "shell", key: MARK });
  const admitted = await api.post(`/sessions/${sessionId}/effects`, { key: MARK, name: MARK });

  const when = { effects: 1 };
  const rule = await api.post("/rules", { name: MARK, scope: { agent: "looper" }, when, mode: "pause" });
  const looper = await api.post("/sessions", { agent: "looper", key: MARK });
  for (const key of ["first", "second"]) await api.post(`/sessions/${looper.id}/effects`, { key, name: MARK });
  await api.post("/prices", { model: MARK, inputUsdPerMillion: 1, outputUsdPerMillion: 1 });

  const { workerId, connectionId } = worker.connection();
  const idIn = async (query: string) =>
    (await waitFor(query, async () => (await queryRows(caller.db.orm, sql.raw(query)))[0])).id;
  const [effectId, pauseId] = [
    await idIn(`select id from operations where run_id = '${runId}'`),
    await idIn("select id from pauses"),
  ];
  return {
    ...{ runId, holdId, workerId, connectionId, effectId, pauseId, operationId: effectId, parentId: runId },
    ...{ scheduleId: schedule.id, drillId: drill.id, destinationId: destination.id, messageId: message.id },
    ...{ sessionId, admittedId: admitted.effectId },
    ruleId: rule.id,
    tripId: await idIn("select id from rule_trips where hold_id is not null"),
    mark: "checkpoint-1",
    noteId: await idIn("select id from review_notes"),
    actionId: await idIn("select id from review_actions"),
    checkId: await idIn(
      `insert into restore_checks (id, drill_id, run_id, worker_id) values ('${randomUUID()}', '${randomUUID()}', '${runId}', '${workerId}') returning id`,
    ),
    failureId: await idIn(`
      insert into failed_resumes (id, agent, run_id, pause_id, handover, is_drill, cause, message, step, work_lost_ms, created_at)
      values ('${randomUUID()}', '${MARK}', '${runId}', '${pauseId}', false, false, 'no_progress', '${MARK}', 0, 0, now()) returning id`),
    tokenId: (await api.post("/tokens", { name: MARK, role: "viewer" })).id,
    memberId: (await company.invite({ email: `${MARK}@example.com`, role: "viewer", project })).id,
    invitationId: (await api.post("/invitations", { email: `${MARK}2@example.com`, role: "viewer" })).id,
  };
}

/** Values for the required fields, by name. */
const plainValues = {
  ...{ agent: "refunds", name: "plain", reason: "plain", text: "plain", summary: "plain", body: "plain" },
  ...{ epoch: 1, checkpoint: 1, number: 1, version: 1, targetMs: 30_000, protocol: 1, concurrency: 1 },
  ...{ accepting: true, loaded: true, happened: true, agents: [], runs: [], notes: [], alerts: [] },
  ...{ key: "plain", outcome: "succeeded" },
  ...{ when: { effects: 1000 }, mode: "observe", model: "plain", inputUsdPerMillion: 1, outputUsdPerMillion: 1 },
  ...{ kind: "restore", at: new Date().toISOString(), email: "plain@example.com", role: "viewer" },
};

/** What some operations need besides, or in place of, the values that go by a field's name. */
const extras = (ids) => ({
  registerWorker: {
    agents: [{ name: "refunds", version: 1, migratesFrom: [], replays: [], secrets: [], settings: {} }],
    workerId: randomUUID(),
    runs: [{ runId: ids.runId, epoch: 1 }],
  },
  commitBatch: { runs: [{ runId: ids.runId, epoch: 1, firstSeq: 3, items: [intent("plain")] }] },
  extendSessionEffect: { effectId: ids.admittedId },
  endSessionEffect: { effectId: ids.admittedId },
  placeHold: { scope: { runIds: [ids.runId] } },
  createRule: { scope: { runIds: [ids.runId] } },
  tryRule: { scope: { runIds: [ids.runId] } },
  forecastScopes: { scopes: [{ runIds: [ids.runId] }] },
  listRuns: { ids: [ids.runId], parentId: undefined },
  editReviewSummary: { version: 0 },
  editReviewNote: { version: 1, text: "plain" },
  editActionItem: { version: 1, text: "plain" },
  getLastEdit: { command: "amendHold", field: "reason", id: ids.holdId },
  listAudit: { about: ids.runId },
  addDestination: { kind: "webhook", url: "http://127.0.0.1:9/", alertKinds: ["disk_low"] },
  revokeToken: { id: ids.tokenId },
  changeRole: { id: ids.memberId, role: "viewer" },
  removeMember: { id: ids.memberId },
  inviteMember: { role: "viewer" },
  createSchedule: { cadence: { every: "cron", cron: "0 0 1 1 *" }, kind: "restore" },
});

/** A valid input for the operation, with these ids in every field that takes one. It throws if it cannot make one. */
export function inputFor(operation: string, ids: Record<string, string>): object {
  const schema = operations[operation].input;
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const values = Object.keys(properties).flatMap((field) => {
    if (field in ids) return [[field, ids[field]]];
    if (field.replace(/s$/, "") in ids) return [[field, [ids[field.slice(0, -1)]]]];
    return required.includes(field) ? [[field, plainValues[field]]] : [];
  });
  const input = { ...Object.fromEntries(values), ...extras(ids)[operation] };
  const { error } = schema.safeParse(input);
  if (error)
    throw new Error(`Give ${operation} a valid input in test/access/furnished-project.ts: ${z.prettifyError(error)}`);
  return input;
}

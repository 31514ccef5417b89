import { randomUUID } from "node:crypto";

const STEP_MS = 200;

/**
 * Gives a new run a past, much faster than it could live one: `steps` steps of 200 ms, each with a
 * call and an effect, as the engine records them but with no payloads. No worker may have taken the run yet. The one
 * that does goes on from the next step. Events cannot be changed, so the run also gets a new id and an earlier start.
 */
export async function giveRunAPast(execute: (statement: string) => unknown, startedId: string, steps: number) {
  const runId = randomUUID();
  const at = (ms: string) => `began + (${ms}) * interval '1 ms'`;
  const operationId = (kind: string) => `md5('${runId}' || ${kind} || step)::uuid`;
  const worker = `'workerId', md5('${runId}')::uuid`;
  await execute(`
    do $do$
    declare
      began timestamptz;
      run runs;
    begin
      update runs set id = '${runId}', created_at = created_at - ${steps * STEP_MS + 20} * interval '1 ms', step = ${steps},
        checkpoint_count = ${steps} + 1, epoch = 1
      where id = '${startedId}' returning * into run;
      began := run.created_at + interval '10 ms';
      update payloads set run_id = run.id where run_id = '${startedId}';
      insert into events (at, type, run_id, actor, data)
      select run.created_at, type, run.id, actor, data from events where run_id = '${startedId}';

      insert into checkpoints (run_id, number, agent, step, cause, version, size_bytes, gap_ms, created_at)
      select run.id, step + 1, run.agent, step, case step when 0 then 'init' else 'step' end, 1, 20, 5, ${at(`step * ${STEP_MS}`)}
      from generate_series(0, ${steps}) step;

      insert into operations (id, run_id, agent, generation, step, key, kind, status, settled_order, idempotent,
        reconcilable, not_performed, attempts, epoch, open_epochs, leaked, created_at, started_at, ended_at, duration_ms)
      select ${operationId("kind")}, run.id, run.agent, 0, step, key, kind, 'succeeded', place, false,
        false, false, place, 1, '{}', false, start, start, start + interval '80 ms', 80
      from generate_series(0, ${steps} - 1) step, (values (0, 'call', 'think'), (1, 'effect', 'write')) part(place, kind, key),
        lateral (select ${at(`step * ${STEP_MS} + 10 + place * 100`)} as start) times;

      insert into events (at, type, run_id, data)
      values (began, 'run.assigned', run.id,
        jsonb_build_object(${worker}, 'workerName', 'earlier', 'build', null, 'version', 1, 'epoch', 1));
      insert into events (at, type, run_id, data)
      select ${at(`step * ${STEP_MS} + ms`)}, type, run.id,
        case when kind is null then jsonb_build_object('number', step + 1, 'step', step, 'version', 1, 'sizeBytes', 20,
          'gapMs', 5, 'cause', case step when 0 then 'init' else 'step' end)
        else jsonb_build_object('operationId', ${operationId("kind")}, 'step', step, 'key', key, 'kind', kind, 'label', null)
          || case type when 'operation.ended' then '{"status": "succeeded", "durationMs": 80}' else '{}' end::jsonb end
      from generate_series(0, ${steps}) step,
        (values (0, 'checkpoint.saved', null, null), (90, 'operation.ended', 'call', 'think'),
          (110, 'operation.started', 'effect', 'write'), (190, 'operation.ended', 'effect', 'write')) part(ms, type, kind, key)
      where step < ${steps} or ms = 0 order by step, ms;
      insert into events (at, type, run_id, data)
      values (${at(`${steps * STEP_MS}`)}, 'run.unassigned', run.id, jsonb_build_object(${worker}, 'cause', 'handover'));
    end $do$`);
  return runId;
}

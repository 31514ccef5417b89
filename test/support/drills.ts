import { join } from "node:path";
import type { Api } from "./api";
import { waitFor } from "./wait";

export const drillAgents = join(import.meta.dirname, "agents/drilled.ts");

export function drillsClient(api: Api, timeoutMs?: number) {
  const get = (id: string) => api.get(`/drills/${id}`);
  async function until(id: string, matches: (drill) => unknown) {
    let last = null;
    return waitFor(
      "the drill",
      async () => {
        last = await get(id);
        return matches(last) && last;
      },
      timeoutMs,
    ).catch((error) => {
      throw new Error(`${error.message}. It is ${JSON.stringify(last)}`);
    });
  }
  const ended = (id: string) => until(id, ({ finishedAt }) => finishedAt);
  const start = async (agent: string, kind: string, options = {}): Promise<string> =>
    (await api.post("/drills", { agent, kind, holdMs: 0, ...options })).id;
  return {
    start,
    until,
    ended,
    at: (id: string, wanted: string) => until(id, ({ stage }) => stage === wanted),
    run: async (agent: string, kind: string, options = {}) => ended(await start(agent, kind, options)),
    trust: (agent: string) => api.get(`/trust/${agent}`),
  };
}

/** A scene with what the tests of drills need. */
export const withDrills = (scene) => ({
  ...scene,
  drills: drillsClient(scene.api),
  payer: scene.agent("payer"),
  shipper: scene.agent("shipper"),
  worker: (env = {}) => scene.worker(env, drillAgents),
  /** Waits until the trust tally and the alerts have dealt with every event so far. */
  async caughtUp() {
    const { sql } = scene.server.database;
    const [{ newest }] = await sql("select max(id) as newest from events");
    await waitFor("the tally and the alerts", async () => {
      const [{ isDone }] = await sql(`select (select event_id from trust_cursor) >= ${newest}
        and (select event_id from alert_cursor) >= ${newest}
        and not exists (select from alerts where raised_at is null) as "isDone"`);
      return isDone;
    });
  },
  alertsOf: async (agent: string) =>
    (await scene.api.get("/alerts")).items.filter(({ agents }) => agents.includes(agent)),
});

export const failedChecks = ({ checks }) => checks.filter(({ status }) => status === "failed").map(({ code }) => code);
export const checkOf = ({ checks }, wanted: string) => checks.find(({ code }) => code === wanted);
export const reasonsOf = ({ reasons }) => reasons.map(({ code }) => code);

import { randomUUID } from "node:crypto";
import { waitFor } from "./wait";

/** A session, of a new agent unless one is named. It is opened with a worker's token that lists only that agent. */
export async function attachTo(company, fields = {}) {
  const { root } = company;
  const { agent = `a${randomUUID()}` } = fields;
  const secret = await company.secretFor({ role: "worker", agents: [agent] });
  const api = company.apiWith(secret);
  const open = (more = {}) => api.post("/sessions", { agent, key: "job", ...fields, ...more });
  const { id } = await open();
  const run = () => root.get(`/runs/${id}`);
  const until = (wanted) =>
    waitFor(`the run to be ${wanted}`, async () => {
      const now = await run();
      return (typeof wanted === "string" ? now.status === wanted : wanted(now)) && now;
    });
  return {
    ...{ agent, secret, api, id, open, run, until },
    ask: (key, more = {}) => api.post(`/sessions/${id}/effects`, { key, name: "pay", ...more }),
    end: ({ effectId }, outcome, more = {}) =>
      api.post(`/sessions/${id}/effects/${effectId}/end`, { outcome, ...more }),
    effects: async () => (await root.get(`/runs/${id}/effects`)).items,
    decide: ({ effectId }, how, body) => root.post(`/runs/${id}/effects/${effectId}/${how}`, body),
    async pause(scope = { agent }) {
      const hold = await root.post("/holds", { scope });
      return { id: hold.id, resume: () => root.post(`/holds/${hold.id}/release`) };
    },
  };
}

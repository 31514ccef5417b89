import { setTimeout as delay } from "node:timers/promises";
import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall, models, pick, scripted } from "../support/stand-in.ts";

const TOOLS = { web: "Search the web", papers: "Search papers", filings: "Read filings" };

/** Thinks for a long time, runs its tools in parallel, keeps notes, and writes a report to a file. */
export const researcher = (receiver: Receiver) =>
  defineAgent({
    name: "researcher",
    drill: { input: { topic: "drills", rounds: 2, pace: 0.25 } },

    init: ({ topic, rounds = 3, pace = 1 }: { topic: string; rounds?: number; pace?: number }) => ({
      topic,
      rounds,
      pace,
      findings: [] as string[],
    }),

    async step(state, ctx) {
      const { topic, rounds, findings } = state;
      const round = findings.length + 1;
      const ms = (what: string, least: number, most: number) =>
        scripted(topic + round + what, least, most) * state.pace;
      const progress = (note: string) => ctx.progress({ done: findings.length, total: rounds + 1, note });
      const think = (key: string, label: string, reply: string) => {
        const script = { prompt: [`Research ${topic}.`, ...findings].join("\n"), reply, ms: ms(key, 7000, 15_000) };
        return ctx.call(key, ({ signal }) => askModel(script, signal), modelCall(label, models.large));
      };

      if (round > rounds) {
        progress(`Writing the report on ${topic}`);
        const report = await think("write", "Write the report", [`# ${topic}`, ...findings].join("\n\n"));
        const file = `report-${ctx.runId}.md`;
        const options = { idempotent: true, label: "Save the report", details: { file } };
        await ctx.effect("save", () => receiver.putFile(file, report.text), options);
        return ctx.done({ file, findings });
      }

      progress(`Planning round ${round} on ${topic}`);
      const angle = pick(topic + round, ["costs", "history", "risks", "regulation", "suppliers"]);
      const { text: query } = await think("plan", "Plan the searches", `${topic}: ${angle}`);

      progress(`Searching for "${query}"`);
      const hits = await Promise.all(
        Object.entries(TOOLS).map(async ([tool, label]) => {
          const search = (signal: AbortSignal) =>
            delay(ms(tool, 1000, 5000), scripted(query + tool, 2, 40), { signal });
          const sources = await ctx.call(tool, ({ signal }) => search(signal), {
            label,
            details: { query },
            usage: () => ({ costUsd: 0.005 }),
          });
          const note = { account: "notes", ref: `${round}-${tool}`, runId: ctx.runId, body: { query, sources } };
          await ctx.effect(
            `note-${tool}`,
            ({ idempotencyKey }) => receiver.post({ ...note, idempotencyKey, delayMs: ms(`note ${tool}`, 200, 1200) }),
            { idempotent: true, label: `File a note (${tool})`, details: note.body },
          );
          return sources;
        }),
      );
      return { ...state, findings: [...findings, `${hits.reduce((a, b) => a + b)} sources on ${query}`] };
    },
  });

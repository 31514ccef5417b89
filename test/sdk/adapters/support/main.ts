import "./require";
import { createWorker } from "pausepoint/sdk";
import { frameworksAt } from "./frameworks";

const urls = JSON.parse(process.env.WORLD);
/** Off for a worker that replays: a replayed step may spend only 3 s outside `ctx` before its next journalled effect. */
const reportsPoints = process.env.REPORTS_POINTS === "yes";

/** Tells the world of the moments that it cannot see by itself, so that a test can hold the run at any of them. */
function reporting(agent) {
  return {
    ...agent,
    init: (story) => ({ inner: agent.init(story), story, steps: 0 }),
    async step({ inner, story, steps }, ctx) {
      const reach = async (point) => {
        if (reportsPoints) await fetch(`${urls.systems}?${new URLSearchParams({ story, point })}`);
      };
      const effect = async (key, perform, options) => {
        const what = `${options.label} ${options.details.item}`;
        await reach(`before ${what}`);
        const result = await ctx.effect(key, perform, options);
        await reach(`after ${what}`);
        return result;
      };
      await reach(`at the start of step ${steps}`);
      const next = await agent.step(inner, { ...ctx, effect });
      await reach(`at the end of step ${steps}`);
      const isDone = Object.getOwnPropertySymbols(next).length > 0;
      return isDone ? next : { inner: next, story, steps: steps + 1 };
    },
  };
}

const agents = Object.entries(frameworksAt(urls).variants).map(([name, make]) =>
  reporting(make().adapted({ name, tools: { look: { readOnly: true } } })),
);
await createWorker({ agents, concurrency: 1000 }).start();
process.send?.("ready");

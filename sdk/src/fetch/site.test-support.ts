import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Context } from "../agent/context.ts";
import { defineAgent } from "../agent/define.ts";
import { TestRun } from "../execution/run.test-support.ts";

export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  body: Buffer;
  /** From 1. */
  nth: number;
  /** Resolves when the response has ended or the client has hung up. */
  closed: Promise<unknown>;
}

/** An HTTP server on loopback that answers as `answer` says, and lists the requests that it got. */
export async function startSite(answer: (visit: Visit) => unknown) {
  const visits: Visit[] = [];
  const server = createServer(async (request, response) => {
    const closed = once(response, "close");
    const visit = { request, response, body: await buffer(request), nth: visits.length + 1, closed };
    visits.push(visit);
    answer(visit);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    visits,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function functionOf(run: (ctx: Context) => unknown) {
  return defineAgent({ name: "sample", run: async (_: unknown, ctx) => run(ctx) });
}

/** Runs `work` in a function agent, crashes it as it completes, and replays it. Gives what `work` gave each time. */
export async function liveAndReplayed(work: (ctx: Context) => unknown) {
  const results: unknown[] = [];
  const agent = functionOf(async (ctx) => void results.push(await work(ctx)));
  const run = new TestRun();
  await run.execute(agent, { before: ({ type }) => type === "done" && run.link.cut() }).ended;
  const { items } = run;
  const { journal } = run.run.step;
  await run.finish(agent);
  const [live, replayed] = results;
  if (results.length !== 2) throw new Error(`It did not complete twice: ${JSON.stringify([items.at(-1), run.last])}`);
  return { live, replayed, items, journal };
}

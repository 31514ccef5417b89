import { expect, onTestFinished, test } from "vitest";
import { asCall, asEffect, createClient, createWorker, defineAgent } from "@/sdk/src/index";
import { commandOf } from "@/test/compatibility/versions";
import { apiOf } from "@/test/support/api";
import { createDatabase } from "@/test/support/database";
import { startServer } from "@/test/support/server";

test("the server of 0.1.0 takes a worker that reports more than it knows of", async () => {
  const database = await createDatabase("postgres", { empty: true });
  const server = await startServer({ database, command: commandOf("0.1.0") });
  onTestFinished(async () => void (await server.stop()));
  const usage = () => ({ inputTokens: 7, costUsd: 0.5 });
  const think = asCall("think", () => "thought", { model: "large", usage });
  const look = asCall("look", (query) => query);
  const pay = asEffect("pay", (order) => order, { model: "small", usage });
  const agent = defineAgent({
    name: "reporter",
    init: () => ({}),
    step: async (_, ctx) => ctx.done([await think(), await look("seen"), await pay("paid")]),
  });
  const target = { url: server.url, token: server.token };
  const worker = createWorker({ ...target, agents: [agent] });
  onTestFinished(() => worker.stop());
  await worker.start();

  const client = createClient(target);
  const { id } = await client.start(agent, null);
  expect(await client.result(id)).toEqual(["thought", "seen", "paid"]);
  const { items } = await apiOf(server).get(`/runs/${id}/events`);
  expect(items.flatMap(({ data }) => data.usage ?? [])).toMatchObject([{ inputTokens: 7 }]);
});

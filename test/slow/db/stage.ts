import { startAlertReceiver } from "@/test/support/alert-receiver";
import { createScene } from "@/test/support/scene";
import { type ServerOptions, startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

/** A server of the test's own, with a destination for alerts and an operator whose token is in the database. */
export async function startStage(onTestFinished, options: ServerOptions) {
  const server = await startServer(options);
  const scene = await createScene(server);
  const receiver = await startAlertReceiver();
  onTestFinished(async () => {
    await scene.close();
    await server.kill();
    receiver.close();
  });
  await scene.api.post("/alert-destinations", { name: "Pager", kind: "webhook", url: receiver.url });
  const { token } = await scene.api.post("/tokens", { name: "On call", role: "operator" });

  async function readiness() {
    const response = await fetch(`${server.url}/readyz`);
    return { status: response.status, why: (await response.json()).error?.message };
  }
  const writes = () => scene.outside.names().filter((name) => name.startsWith("write"));

  return {
    ...scene,
    receiver,
    readiness,
    untilReady: () => waitFor("readiness", async () => (await readiness()).status === 200),
    writes,
    /** Starts a run that makes one effect after another, and resolves once it is under way. */
    async startWork(steps = 100_000) {
      await scene.worker();
      const runId = await scene.start("counter", { to: steps, restMs: 30 });
      await scene.outside.reached("write 1");
      return runId;
    },
    /** One request, with no idempotency key and no retry. */
    press: (scope = { all: true }, headers = {}) =>
      scene.api.send("POST", "/holds", { scope }, { authorization: `Bearer ${token}`, ...headers }),
    holds: async () => (await scene.api.get("/holds")).items,
    alertOf: async (kind: string) => (await receiver.received(({ data }) => data.kind === kind)).data,
  };
}

/** Waits for the run to be paused, and checks that it kept its worker, met its budget and repeated nothing. */
export async function expectCleanPause(expect, stage, runId: string) {
  // A press has its own connection, which may be back before the others. So this reads with the client, which retries.
  await waitFor("the run to be paused", async () => (await stage.client.get(runId)).status === "paused");
  const { items } = await stage.api.get(`/runs/${runId}/pauses`);
  expect(items).toMatchObject([{ outcome: "clean", overdue: false }]);
  expect(stage.writes()).toEqual([...new Set(stage.writes())]);
}

import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

describe.concurrent("messages", () => {
  test("wait during a pause, keep their order, and are each received once", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think one");
    await scene.worker();
    const id = await scene.start("listener");
    await scene.until(id, ({ waitingFor }) => waitingFor === "message");
    await scene.client.send(id, "one");
    await scene.outside.reached("think one");

    const resume = await scene.paused(id);
    for (const body of ["two", "two", "three", "bye"])
      await scene.client.send(id, body, { idempotencyKey: `${id}-${body}` });
    const inbox = (await scene.api.get(`/runs/${id}/messages`)).items;
    expect(inbox.map(({ body, receivedAt }) => [body, receivedAt !== null])).toEqual([
      ["one", true],
      ["two", false],
      ["three", false],
      ["bye", false],
    ]);
    answer();
    await resume();
    expect(await scene.result(id)).toEqual(["one", "two", "three"]);
    await expect(scene.client.send(id, "late")).rejects.toMatchObject({ status: 409 });
  });

  test("that are damaged block the run until they are skipped", async ({ scene, expect, skip: skipTest }) => {
    skipTest(scene.server.database.kind === "embedded", "Nothing can damage it while its server runs");
    const id = await scene.start("listener");
    const sent = [];
    for (const body of ["damaged", "two", "bye"]) sent.push(await scene.client.send(id, body));
    const skip = (message) => scene.api.post(`/runs/${id}/messages/${message.id}/skip`, { reason: "Unreadable" });
    await scene.server.database.sql(`delete from payloads where run_id = '${id}' and name = 'message:${sent[0].id}'`);
    await scene.worker();
    const { blockers } = await scene.until(id, ({ status }) => status === "blocked");
    expect(blockers).toMatchObject([{ code: "write_refused", message: expect.stringContaining(sent[0].id) }]);

    expect(await skip(sent[0])).toMatchObject({ receivedAt: null, skippedAt: expect.any(String) });
    await scene.api.post(`/runs/${id}/retry`, {});
    expect(await scene.result(id)).toEqual(["two"]);
    await expect(skip(sent[0])).rejects.toThrow("has been skipped");
    await expect(skip(sent[1])).rejects.toThrow("has been received");
  });

  test("wake a run that has given up its worker's slot", async ({ scene, expect }) => {
    await scene.worker({ CONCURRENCY: "1" });
    const id = await scene.start("listener");
    const parked = await scene.until(id, ({ waitingFor, workerId }) => waitingFor === "message" && workerId === null);
    expect(parked.status).toBe("running");
    await scene.client.send(id, "bye");
    expect(await scene.result(id)).toEqual([]);
  });

  test("give undefined at the time-out", async ({ scene, expect }) => {
    await scene.worker();
    expect(await scene.result(await scene.start("listener", { timeoutMs: 20 }))).toEqual([]);
  });

  test("return to the inbox when the run goes back to before it read them", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think one");
    await scene.worker();
    const id = await scene.start("listener");
    await scene.client.send(id, "one");
    await scene.outside.reached("think one");
    const resume = await scene.paused(id);
    await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 1 });
    await scene.client.send(id, "bye");
    answer();
    await resume();
    expect(await scene.result(id)).toEqual(["one"]);
  });
});

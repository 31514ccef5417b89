import { createClient } from "@/sdk/src";
import { asJson, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

test("a rule is tried, added, changed, tripped, resumed and removed, all on the record", async ({ scene, expect }) => {
  const { server, api } = scene;
  const rules = (...args: string[]) => pausepoint(server, "rules", ...args);
  const client = createClient({ url: server.url, token: server.token });
  const { id: runId } = await api.post("/sessions", { agent: "mailer", key: "one" });
  async function mail(key: string) {
    const { effectId, decision } = await api.post(`/sessions/${runId}/effects`, { key, name: "mail" });
    if (decision === "admitted") await api.post(`/sessions/${runId}/effects/${effectId}/end`, { outcome: "succeeded" });
    return decision;
  }
  await mail("1");
  await mail("2");

  expect((await rules("try", "--effects", "1")).stdout).toMatch(/^It would have paused 1 run.*"mail" would make 2/s);
  expect(await rules("add", "Mail", "--tokens", "5", "--named", "mail")).toMatchObject({
    code: 2,
    stderr: "error: --named: Does not go with --tokens.\n",
  });
  const { json: rule } = await asJson(server, "rules", "add", "Mail", "--effects", "9", "--named", "mail");
  expect(rule).toMatchObject({ mode: "observe", scope: { all: true } });
  await rules("edit", "mail", "--effects", "3", "--mode", "pause");
  expect([await mail("3"), await mail("4")]).toEqual(["admitted", "held"]);

  const [trip] = (await client.trips({ ruleId: rule.id })).items;
  expect((await rules("trips", "Mail")).stdout).toMatch(new RegExp(`${trip.id.slice(0, 8)} .* Placed a hold`));
  const { stdout: review } = await pausepoint(server, "review", trip.id);
  expect(review).toMatch(/Before the pause\n.*The rule "Mail" placed this hold.*mailer +mail +0 +3 /s);
  await expect(client.resumeTrip(trip.id, { limit: 3 })).rejects.toThrow("it would trip again at once");
  expect((await rules("resume", trip.id.slice(0, 8), "--limit", "5")).code).toBe(0);
  expect([await mail("4"), await mail("5"), await mail("6")]).toEqual(["admitted", "admitted", "held"]);
  expect((await rules()).stdout).toMatch(
    /Mail +pause +2 trips, 2 with a hold, 0 resumed unchanged +More than 3 "mail"/,
  );

  await client.editRule(rule.id, { name: "Post" });
  expect((await rules("remove", "Post")).code).toBe(0);
  expect((await client.rules()).map(({ name }) => name)).toEqual(["Loops"]);
  const [again] = (await client.trips({ runId })).items;
  await expect(client.resumeTrip(again.id, { limit: 50 })).rejects.toThrow("the rule has been deleted");
  expect((await rules("resume", again.id)).stdout).toContain(
    "The rule has been deleted, so it will pause nothing again.",
  );

  const found = async (q: string) =>
    (await api.get(`/audit?${new URLSearchParams({ q })}`)).items.map(({ title, subject }) => [title, subject]);
  expect(await found("limit from More than 9 observe pause")).toEqual([["Changed a rule", "Rule “Mail”"]]);
  expect(await found("Post effects")).toEqual([["Deleted a rule", "Rule “Post”"]]);
  expect(await found("previous limit")).toEqual([
    ["Resumed with a higher limit", `Run ${runId.slice(0, 8)} of mailer`],
  ]);
});

test("a doubtful rule is saved with a warning, which lasts as long as its cause", async ({ scene, expect }) => {
  const { server, api } = scene;
  const rules = (...args: string[]) => pausepoint(server, "rules", ...args);
  const added = await rules("add", "Buying", "--effects", "3", "--agent", "buyer", "--named", "buy");
  expect(added.stdout).toMatch(/No agent named "buyer" has been seen.*No effect named "buy" has been seen/s);
  expect((await rules("add", "Slow", "--effects", "3", "--window", "1ms")).stderr).toMatch(
    /--window: .* \d+ (s|min)\.\n/,
  );

  const { id: runId } = await api.post("/sessions", { agent: "buyer", key: "one" });
  await api.post(`/sessions/${runId}/effects`, { key: "1", name: "buy" });
  const twin = await api.post("/rules", {
    name: "buying",
    scope: { agent: "Buyer" },
    when: { repeats: 3 },
    mode: "observe",
  });
  const { stdout } = await rules();
  expect(stdout.match(/No \w+ named.*/g)).toEqual(['No agent named "Buyer" has been seen. Did you mean "buyer"?']);
  expect(stdout).toContain(`"buying (${twin.id.slice(0, 8)})": Another rule has the same name`);
});

test("resuming an effect lists only the runs that were waiting for it", async ({ scene, expect }) => {
  const { server, api } = scene;
  const open = async (key: string) => (await api.post("/sessions", { agent: "sender", key })).id;
  const [waiting, unrelated] = [await open("waiting"), await open("unrelated")];
  await api.post("/holds", { scope: { effect: "send" } });
  await api.post(`/sessions/${waiting}/effects`, { key: "1", name: "send" });
  for (const id of [waiting, unrelated]) await api.post("/holds", { scope: { runIds: [id] } });
  const { json } = await asJson(server, "resume", "--effect", "send");
  expect(json.remaining.runs.map(({ id }) => id)).toEqual([waiting]);
});

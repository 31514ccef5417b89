import { sql } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { getLastEdit } from "@/lib/services/access/audit/last-edit";
import { addDestination, changeDestination } from "@/lib/services/alerts/destinations";
import { createSchedule } from "@/lib/services/assurance/drill-schedules/create";
import { editSchedule } from "@/lib/services/assurance/drill-schedules/edit";
import { addActionItem, editActionItem } from "@/lib/services/assurance/reviews/actions";
import { editReviewSummary } from "@/lib/services/assurance/reviews/edit-summary";
import { addReviewNote, editReviewNote } from "@/lib/services/assurance/reviews/notes";
import { configureAgent } from "@/lib/services/engine/agents/configure";
import { configureFleet, getFleet } from "@/lib/services/engine/agents/fleet-settings";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { placeHold } from "@/lib/services/engine/holds/place";
import { configureTrimming } from "@/lib/services/upkeep/storage/configure-trimming";
import { createDatabase, servicesOn } from "@/test/support/database";

const db = await (await createDatabase()).open();
afterAll(() => db.close());
await db.orm.execute(sql`insert into agents (name, overrides, created_at) values ('refunds', '{}', now())`);
const person = (name, role = "admin") => ({ ...servicesOn(db), actor: { kind: "user", id: name, name, role } });
const [ada, bea] = [person("Ada"), person("Bea")];

const newHold = async () => (await placeHold(ada, { scope: { labels: { test: crypto.randomUUID() } } })).id;
const newAction = async () => {
  const { holdId, id } = await addActionItem(ada, { holdId: await newHold(), text: "Old" });
  return { holdId, actionId: id };
};
const newNote = async () => {
  const holdId = await newHold();
  return { holdId, noteId: (await addReviewNote(ada, { holdId, at: new Date().toISOString(), text: "Old" })).id };
};
const newDestination = async () => ({
  destinationId: (await addDestination(ada, { name: "Old", kind: "webhook", url: "http://127.0.0.1:1/" })).id,
});
const newSchedule = async () => ({ scheduleId: (await createSchedule(ada, { agent: "refunds" })).id });
const onHold = async () => ({ holdId: await newHold() });
const onAgent = async () => ({ agent: "refunds" });
const texts = ["Ada's", "Bea's"];
const times = ["2090-01-01T00:00:00.000Z", "2091-01-01T00:00:00.000Z"];

describe("edits", () => {
  test.each([
    ["editReviewSummary", "summary", editReviewSummary, onHold, "", texts],
    ["editActionItem", "owner", editActionItem, newAction, null, texts],
    ["editReviewNote", "text", editReviewNote, newNote, "Old", texts],
    ["amendHold", "reason", amendHold, onHold, null, texts],
    ["amendHold", "endsAt", amendHold, onHold, null, times],
    ["changeAlertDestination", "name", changeDestination, newDestination, "Old", texts],
    ["editDrillSchedule", "timeZone", editSchedule, newSchedule, "UTC", ["Europe/Rome", "Asia/Tokyo"]],
    ["configureAgent", "gapWarnMs", configureAgent, onAgent, undefined, [1000, 2000]],
    ["configureFleet", "targetMs", configureFleet, async () => ({}), 30_000, [1000, 2000]],
    ["configureTrimming", "keepHours", configureTrimming, async () => ({}), null, [6, 24]],
  ])("%s: of two people who save %s at once, one is refused", async (command, field, edit, make, old, values) => {
    const subject = await make();
    const read = old === undefined ? (await edit(ada, subject))[field] : old;
    const save = (who, value, expected) => edit(who, { ...subject, [field]: value, expected: { [field]: expected } });

    const results = await Promise.allSettled([save(ada, values[0], read), save(bea, values[1], read)]);
    const won = results.findIndex(({ status }) => status === "fulfilled");
    const [winner, loser] = won === 0 ? [ada, bea] : [bea, ada];
    expect(results[1 - won].reason).toMatchObject({ code: "conflict", fields: [{ path: field }] });
    const { edit: last } = await getLastEdit(loser, { command, id: Object.values(subject).at(-1), field });
    expect(last.by.name).toBe(winner.actor.name);

    // Wanting what is already there is no conflict, and neither is replacing what one has read.
    await save(loser, values[won], read);
    await save(loser, values[1 - won], values[won]);
    await expect(save(winner, values[won], read)).rejects.toMatchObject({ code: "conflict" });
  });

  test("edits of different fields merge, and each field remembers its own editor", async () => {
    const action = await newAction();
    await editActionItem(bea, { ...action, version: 1, owner: "Billing", link: "https://tracker.example/1" });
    const merged = await editActionItem(ada, { ...action, text: "New", expected: { text: "Old" } });
    expect(merged).toMatchObject({ text: "New", owner: "Billing", link: "https://tracker.example/1", version: 3 });
    const editorOf = async (field) =>
      (await getLastEdit(ada, { command: "editActionItem", id: action.actionId, field })).edit?.by.name;
    expect([await editorOf("text"), await editorOf("owner"), await editorOf("done")]).toEqual([
      "Ada",
      "Bea",
      undefined,
    ]);
  });

  test("a request without `expected` is checked by its version, if it has one, as in 0.1.0", async () => {
    const action = await newAction();
    await editActionItem(bea, { ...action, version: 1, owner: "Billing" });
    await expect(editActionItem(ada, { ...action, version: 1, text: "x" })).rejects.toMatchObject({ code: "conflict" });
    await expect(editActionItem(ada, { ...action, text: "x" })).rejects.toMatchObject({ code: "invalid_input" });
    await configureFleet(ada, { targetMs: 7000 });
    expect(await getFleet(bea)).toEqual({ targetMs: 7000 });
  });

  test("an operator cannot ask who made an edit that only admins may make", async () => {
    const asked = getLastEdit(person("Cy", "operator"), { command: "changeRole", id: "Ada", field: "role" });
    await expect(asked).rejects.toMatchObject({ code: "forbidden" });
  });
});

test.each([
  [configureFleet, { targetMs: 5 }, "targetMs", "Must be at least 100 ms."],
  [configureFleet, {}, "targetMs", "Must be given."],
  [configureFleet, { targetMs: 500, colour: 1 }, "", 'Must not have "colour".'],
  [configureAgent, { agent: "refunds", overrun: "panic" }, "overrun", "Must be one of wait, abort."],
  [addDestination, { name: " ", kind: "slack", url: "http://127.0.0.1:1/" }, "name", "Must not be empty."],
  [createSchedule, { agent: "refunds", sampleSize: 2 }, "sampleSize", "A synthetic drill starts one run."],
])("a refusal names its field and says why in a sentence: %#", async (command, input, path, message) => {
  await expect(command(ada, input)).rejects.toMatchObject({ code: "invalid_input", fields: [{ path, message }] });
});

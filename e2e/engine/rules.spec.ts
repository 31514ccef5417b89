import { confirm, expect, expectAccessible, open, press, region, test } from "../support";

const agent = "looping-mailer";

test.afterEach(async ({ stage: { client } }) => {
  for (const { id, name } of await client.rules()) if (name !== "Loops") await client.deleteRule(id);
});

test("a suggested rule is tried, saved and tripped, and its run is resumed in each way", async ({ page, stage }) => {
  const { api, client } = stage;
  const { id: runId } = await api.post("/sessions", { agent, key: "ticket-7" });
  let admitted = 0;
  /** Sends the same mail until the gate holds it, or `most` have gone in all. */
  async function mailUpTo(most: number) {
    for (; admitted < most; admitted++) {
      const effect = { key: `mail-${admitted}`, name: "send_mail", details: { to: "ann" } };
      const { effectId, decision } = await api.post(`/sessions/${runId}/effects`, effect);
      if (decision !== "admitted") break;
      await api.post(`/sessions/${runId}/effects/${effectId}/end`, { outcome: "succeeded" });
    }
    return admitted;
  }
  await mailUpTo(5);
  const dialog = page.getByRole("dialog");

  await open(page, `/rules?draft=${encodeURIComponent('{"when":{"repeats":"many"}}')}`);
  await expect(region(page, "Trips")).toContainText(/Loops.*looping-mailer.*Observed only/);
  await expect(dialog).toBeHidden();

  const suggestion = { name: "Mail loop", scope: { agent }, when: { repeats: 4 }, mode: "pause" };
  await open(page, `/rules?draft=${encodeURIComponent(JSON.stringify(suggestion))}`);
  await expect(dialog.getByRole("radio", { name: /^Observe/ })).toBeChecked();
  await press(page, "Try it");
  await expect(dialog).toContainText(/It would have paused 1 run, at this moment.*"send_mail" 4 times in a row/);
  await expectAccessible(page);
  const limit = dialog.getByLabel("Times in a row");
  await limit.fill("1");
  await expect(dialog).toContainText("The draft has changed");
  await press(page, "Add it, only to observe");
  await expect(limit).toHaveAccessibleDescription(/at least 2/);
  await limit.fill("7");
  await dialog.getByRole("radio", { name: /^Pause/ }).check();
  await confirm(page, "Add it, to pause runs");

  const rule = (await client.rules()).find(({ name }) => name === "Mail loop");
  await press(page, "Edit Mail loop");
  await limit.fill("8");
  await client.editRule(rule.id, { when: { repeats: 9 } });
  await press(page, "Keep mine");
  await confirm(page, "Save");
  expect(await mailUpTo(50)).toBe(7);

  await region(page, "Trips").getByRole("link", { name: "Placed a hold" }).first().click();
  await expect(page.getByRole("main")).toContainText(/The rule Mail loop tripped.*"send_mail" 8 times in a row/);
  await expect(page.getByRole("button", { name: "Exempt the tool" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Resume once");
  await expect(dialog).toContainText("may repeat itself 7 more times");
  await confirm(page, "Resume once");
  expect(await mailUpTo(50)).toBe(14);

  await open(page, `/runs/${runId}`);
  await expect(region(page, "Rules that it tripped")).toContainText(/Resumed unchanged.*Observed only/);
  await press(page, "Raise this run's limit");
  await dialog.getByLabel("New limit").fill("20");
  await confirm(page, "Resume with a higher limit");
  expect(await mailUpTo(50)).toBe(19);

  await expect(page.getByRole("main")).toContainText(/The rule Mail loop tripped.*The limit is 20/);
  await press(page, "Resume");
  await dialog.getByRole("button", { name: "Exempt the tool" }).click();
  await press(page, "Exempt the tool and resume");
  await expect(dialog).toHaveCount(0);
  expect(await mailUpTo(42)).toBe(42);

  await open(page, `/rules?rule=${rule.id}`);
  await expect(region(page, "One rule")).toContainText(
    /except "send_mail".*3 trips, 3 with a hold, 1 resumed unchanged/,
  );
  await expect(region(page, "Its trips").getByRole("listitem")).toHaveCount(3);
  await expectAccessible(page);
});

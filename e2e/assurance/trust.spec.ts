import { drillAgents, drillsClient } from "@/test/support/drills";
import { waitFor } from "@/test/support/wait";
import { expect, expectAccessible, test } from "../support";

test.afterEach(({ stage }) => stage.api.patch("/fleet", { targetMs: 30_000 }));

test("a run that a deploy has stranded is a reason against its agent's trust, and counts as a failed resume", async ({
  page,
  stage,
}) => {
  const { client, outside } = stage;
  const agent = "stranded.payer";
  const old = await stage.worker("stranded-1", drillAgents, { PREFIX: "stranded" });
  outside.stall("think stranded");
  const { id } = await client.start(agent, { tag: "stranded" });
  await outside.reached("think stranded");
  const hold = await client.pause({ runIds: [id] });
  await waitFor("the pause", async () => (await client.get(id)).status === "paused");
  await old.stop();
  await page.goto(`/trust/${agent}`);
  await expect(page.getByRole("heading", { name: /^Unproven: no worker is connected/ })).toBeVisible();

  const deployed = await stage.worker("stranded-2", drillAgents, { PREFIX: "stranded", VERSION: "2" });
  await client.resume(hold.id);
  await expect(page.getByRole("heading", { name: "Broken: a paused run may not come back" })).toBeVisible();
  await expect(page.getByText("Why: 1 failed resume is unresolved.")).toBeVisible();
  await expect(page.getByText(/^At every check since/)).toBeVisible({ timeout: 60_000 });
  await expect(page.getByRole("listitem").filter({ hasText: "1 run is blocked." })).toContainText("At risk");
  await expect(page.getByText("No worker could load its version")).toBeVisible();
  await expect(page.getByText("0 of 1 resume in 35 days")).toBeVisible();
  await expectAccessible(page);
  await deployed.stop();
});

test("the worst agent comes first, but no row moves under the pointer", async ({ page, stage }) => {
  const first = await stage.worker("order-a", drillAgents, { PREFIX: "order-a" });
  const last = await stage.worker("order-z", drillAgents, { PREFIX: "order-z" });
  await page.goto("/trust?period=nonsense&phase=nonsense");
  const list = page.getByRole("list", { name: "Agents" });
  const payers = list.getByRole("link", { name: /^order-.\.payer$/ });
  await expect(payers).toHaveText(["order-a.payer", "order-z.payer"]);

  // The strip answers only once the page has hydrated, which is also when the rows begin to keep still.
  const row = list.getByRole("listitem").filter({ hasText: "order-z.payer" });
  await expect(async () => {
    await page.mouse.move(0, 0);
    await row.getByRole("slider").locator("..").hover();
    await expect(row.getByText(/ to .*: no data$/)).toBeVisible({ timeout: 1000 });
  }).toPass();
  await last.stop();
  await expect(row).toContainText("No worker is connected");
  await expect(payers).toHaveText(["order-a.payer", "order-z.payer"]);
  await page.mouse.move(0, 0);
  await expect(payers).toHaveText(["order-z.payer", "order-a.payer"]);
  await expectAccessible(page);
  await first.stop();
});

test("an agent's past verdicts link to their evidence, and its charts can be read by keyboard", async ({
  page,
  stage,
}) => {
  const agent = "past.payer";
  const worker = await stage.worker("past", drillAgents, { PREFIX: "past" });
  // These agents have a long budget, for a loaded machine, and are trusted only if the target allows it.
  await stage.api.patch("/fleet", { targetMs: 180_000 });
  const changes = page.getByRole("list", { name: "Changes of verdict" }).getByRole("listitem");
  await page.goto(`/trust/${agent}?verdictCursor=nonsense`);
  await expect(changes).toHaveText([/^Unproven.*No live or synthetic drill had ever passed/], { timeout: 60_000 });

  const finish = stage.outside.stall("confirm past");
  await stage.client.start(agent, { tag: "past" });
  await stage.outside.reached("confirm past");
  const drill = await drillsClient(stage.api).run(agent, "live");
  finish();
  await expect(changes.first()).toContainText("A drill had passed", { timeout: 60_000 });
  await expect(changes.first().getByRole("link")).toHaveAttribute("href", `/drills/${drill.id}`);

  await page.getByLabel("Period").selectOption("24h");
  await page.getByRole("radio", { name: "Drain" }).click();
  await expect(page).toHaveURL(/period=24h&phase=drain/);
  await page.reload();
  await expect(page.getByLabel("Period")).toHaveValue("24h");
  await expect(page.getByText("Time, in slices of 30 min")).toBeVisible();
  await expectAccessible(page);

  for (const [name, key, reading] of [
    [`Verdicts of ${agent}`, "Home", /: no data$/],
    [`Verdicts of ${agent}`, "End", /trusted/],
    ["Drain: pauses by duration", "Home", /^1 pause of about .* None took longer$/],
    ["Drain: 95th percentile by day", "Home", /: no data$/],
  ]) {
    await page.getByRole("slider", { name }).press(key);
    await expect(page.getByRole("figure", { name }).getByText(reading)).toBeVisible();
  }
  await worker.stop();
});

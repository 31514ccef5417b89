import { readFile } from "node:fs/promises";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { expect, expectAccessible, open, press, region } from "../support";
import { test } from "../support/payer";

async function download(page, name: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  return readFile(await file.path(), "utf8");
}

test("an overdue pause raises an alert and opens a review, which is closed and exported", async ({
  page,
  stage: { api, client, outside },
  payer,
}) => {
  test.slow();
  const receiver = await startAlertReceiver();
  const destination = await api.post("/alert-destinations", { name: "On call", kind: "webhook", url: receiver.url });
  const answer = outside.stall("pay-slow");
  outside.stall("decide-next");
  const scope = { agent: "payer" };
  const rule = await api.post("/rules", { name: "One payment", scope, when: { effects: 1 }, mode: "observe" });
  const runId = await payer.start(["first", "slow", "next"]);
  await outside.reached("pay-slow");
  const hold = await api.post("/holds", { scope: { runIds: [runId] }, reason: "=Refunds look wrong" });
  const reviewPath = `/holds/${hold.id}/review`;

  const alert = await receiver.received(({ data }) => data.holdIds.includes(hold.id));
  expect(alert.type).toBe("alert.pause_overdue");
  await api.send("DELETE", `/alert-destinations/${destination.id}`, {});
  receiver.close();

  await open(page, "/follow-ups");
  await region(page, "Open reviews").locator(`a[href="${reviewPath}"]`).click();
  await expect(region(page, "Figures")).toContainText("Still pausing");
  await expect(region(page, "Findings")).toContainText('waiting on "Pay slow"');
  const leadUp = region(page, "Before the pause");
  await expect(leadUp).toContainText('The rule "One payment" tripped, and only observed');
  await expect(leadUp.getByRole("row", { name: /^Pay first/ })).toBeVisible();
  await expect(leadUp.getByRole("link", { name: "Open the rule to let it pause" })).toHaveAttribute(
    "href",
    `/rules?rule=${rule.id}`,
  );
  await api.send("DELETE", `/rules/${rule.id}`, {});
  answer();
  await expect(region(page, "Figures")).toContainText("Stopped, over budget");
  await client.resume(hold.id);
  await expect(region(page, "Figures")).toContainText("1 resumed");
  await expect(region(page, "What took the longest")).toContainText('"Pay slow", which succeeded');

  const slowDrain = region(page, "Findings").getByRole("listitem").filter({ hasText: "Slow drain" });
  await slowDrain.getByRole("button", { name: /^Show the hold at/ }).click();
  await expect(region(page, "Playback").getByRole("heading", { level: 3 })).toHaveText("1 pausing");
  await expect(page.getByRole("table", { name: "Runs at this moment" })).toContainText("Waiting on Pay slow");
  await press(page, "Pin a note");
  await page.getByRole("dialog").getByRole("textbox").fill("The bank was <b>slow</b>");
  await press(page, "Pin it");
  await expect(region(page, "Notes")).toContainText("The bank was <b>slow</b>");
  await page.getByRole("slider", { name: "Moment" }).press("End");
  await expect(region(page, "Playback").getByRole("heading", { level: 3 })).toHaveText("1 resumed");

  await slowDrain.getByRole("button", { name: "Make it an action item" }).click();
  await page.getByLabel("Owner").fill("Billing");
  await page.getByLabel("Link to your tracker").fill("https://tracker.example/PAY-1");
  await press(page, "Add");
  await expect(region(page, "Action items")).toContainText('Split "Pay slow"');

  await press(page, "Write the summary");
  await page.getByRole("textbox", { name: "Summary" }).fill("The payment outlasted the drain.");
  await api.patch(reviewPath, { summary: "A colleague's account.", version: 0 });
  await expect(region(page, "Summary").getByRole("alert")).toContainText("A colleague's account.");
  await press(page, "Keep mine");
  await press(page, "Save the summary");
  await expect(page.getByRole("button", { name: "Edit the summary" })).toBeVisible();

  await press(page, "Check the fix");
  await page.getByLabel("Dry resume").check();
  await press(page, "Run the drill");
  await expect(region(page, "Checks of the fix").getByRole("link")).toHaveAttribute("href", /^\/drills\//);
  await expect(region(page, "Checks of the fix")).toContainText(/passed|inconclusive/i);
  await expectAccessible(page);

  await press(page, "Close the review");
  await expect(page.getByText("Review closed by")).toBeVisible();
  await press(page, "Export");
  const markdown = await download(page, "Markdown");
  for (const text of [
    "closed by",
    "The payment outlasted the drain.",
    "## Before the pause",
    "### Slow drain (warning)",
    "owner: Billing",
    "\\<b\\>slow",
  ])
    expect(markdown).toContain(text);
  await press(page, "Export");
  expect(JSON.parse(await download(page, "JSON"))).toMatchObject({ status: "closed", outcome: "overdue" });

  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("navigation", { name: "Main" })).toBeHidden();
  await expect(page.getByRole("button", { name: "Export" })).toBeHidden();
  await expect(page.getByText("https://tracker.example/PAY-1")).toBeVisible();
  await page.emulateMedia({ media: "screen" });

  await page.getByRole("link", { name: "History" }).first().click();
  await page.getByLabel("Search the history").fill("outlasted");
  await expect(page).toHaveURL(/q=outlasted/);
  await expect(page.getByRole("table", { name: "Holds and kills" }).locator("tbody tr")).toHaveText([/Review closed/]);
  expect(await download(page, "Export CSV")).toContain(`"'=Refunds look wrong","overdue"`);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Follow-ups" }).click();
  await page.getByRole("checkbox", { name: /^Done: Split/ }).click();
  await expect(region(page, "Open action items")).toContainText("Nothing is left to do");
});

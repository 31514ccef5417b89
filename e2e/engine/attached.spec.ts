import type { Page } from "@playwright/test";
import { confirm, expect, expectAccessible, open, press, region, type Stage } from "../support";
import { banners, headline, rowOf, rows, test } from "../support/shipping";

async function attach({ api }: Stage, agent: string) {
  const { id } = await api.post("/sessions", { agent, key: "ticket-42", via: "mcp" });
  return {
    id,
    ask: (key: string, path = `${key}.txt`) =>
      api.post(`/sessions/${id}/effects`, { key, name: `Write ${path}`, details: { path }, timeoutMs: 600_000 }),
    end: ({ effectId }, outcome = "succeeded") => api.post(`/sessions/${id}/effects/${effectId}/end`, { outcome }),
  };
}

/** What is true only of a run that has a worker and checkpoints. */
const workersClaims =
  /checkpoints? (is|are) stored|is saved|from (its|their) checkpoint|latest checkpoint|no (connected )?worker|for a worker|acknowledged|abort|advance it\b|will fire|\bsteps?\b|inbox/i;

async function expectNoClaim(page: Page) {
  await expect(page.getByText("Loading", { exact: true })).toHaveCount(0);
  const dialog = page.getByRole("dialog");
  expect(await ((await dialog.isVisible()) ? dialog : page.getByRole("main")).innerText()).not.toMatch(workersClaims);
}

test("an attached run is paused, has an effect rejected, and is resumed, beside a worker's", async ({
  page,
  stage,
  dock,
}) => {
  await dock.planning("beside");
  const editor = await attach(stage, "editor");
  const first = await editor.ask("first");
  const hold = await stage.client.pause({ all: true });
  await open(page, `/holds/${hold.id}`);
  await expect(headline(page)).toHaveText("1 of 2 paused (1 of the 2 attached: tools only)");
  await expect(rowOf(page, editor)).toContainText("Waiting on Write first.txt");
  await editor.end(first);
  await editor.ask("second");
  await editor.ask("third");
  await expect(region(page, "Progress")).toContainText(
    /the checkpoints of workers' runs are stored. 1 of the runs is attached/,
  );
  await expect(rowOf(page, editor)).toContainText(/Attached.*Tools paused/);
  await expectAccessible(page);

  await open(page, "/");
  await expect(banners(page)).toContainText("2 of 2 paused (1 of the 2 attached: tools only)");
  await expect(region(page, "Agents").getByRole("listitem").filter({ hasText: "editor" })).not.toContainText(
    /(0|no) workers?/,
  );
  await expect(page.getByRole("banner")).toContainText("2 paused (1 attached)");
  await page.getByLabel("Kind of run").selectOption("attached");
  await expect(page).toHaveURL(/kind=attached/);
  await expect(rows(page)).toHaveText([/editor.*Tools paused.*through the MCP gateway/]);
  await expectAccessible(page);

  await open(page, `/runs/${editor.id}`);
  await expect(region(page, "State")).toContainText("The agent may still be running, and it has no checkpoint.");
  await expect(region(page, "State")).toContainText("ticket-42");
  await expect(page.getByRole("list", { name: "Latest, newest first" })).toContainText("Tools stopped");
  await expectNoClaim(page);
  await expectAccessible(page);
  await expect(region(page, "Held at the gate")).toContainText('path: "second.txt"');
  await expect(region(page, "Held at the gate")).toContainText("runs as soon as you resume, unless you reject it");
  await press(page, "Reject Write second.txt");
  await expectNoClaim(page);
  await page.getByRole("dialog").getByLabel("Reason").fill("That is the wrong file");
  await confirm(page, "Reject effect");
  await press(page, "Resume");
  await expect(page.getByRole("dialog")).toContainText(
    /1 held effect may run at once.*runs as soon as you resume.*Write third\.txt/,
  );
  await expectNoClaim(page);
  await confirm(page, "Resume 1 run");
  await expect(region(page, "State").getByRole("heading")).toHaveText("Running");
  expect(await editor.ask("again", "second.txt")).toMatchObject({
    decision: "rejected",
    reason: "That is the wrong file",
  });
});

test("an overdue attached run is given up on, its repeat is noticed and settled, and it is killed", async ({
  page,
  stage,
}) => {
  const deployer = await attach(stage, "deployer");
  await open(page, "/agents/deployer");
  await page.getByLabel("Pause budget (s)").fill("0.3");
  await press(page, "Save");
  await expect(page.getByText("its budget allows 300 ms")).toBeVisible();
  await expectNoClaim(page);

  await deployer.ask("first", "site");
  const calledOff = await stage.client.pause({ agent: "deployer" });
  await open(page, `/holds/${calledOff.id}`);
  await stage.api.post(`/holds/${calledOff.id}/release`);
  await expect(region(page, "Progress")).toContainText(/and so never stopped.*, called off/);

  const hold = await stage.client.pause({ agent: "deployer" });
  await open(page, `/holds/${hold.id}`);
  await region(page, "Overdue").waitFor();
  await expectNoClaim(page);
  await press(page, "Stop waiting for 1 effect");
  await expectNoClaim(page);
  await confirm(page, "Stop waiting for 1 effect");
  await expect(headline(page)).toHaveText("1 of 1 paused (attached: tools only), 1 in doubt");

  await stage.api.post(`/holds/${hold.id}/release`);
  expect(await deployer.ask("second", "site")).toMatchObject({ decision: "held" });
  await press(page, "Needs attention: 1");
  await page.getByRole("link", { name: /deployer.*Running, repeat held/ }).click();
  await press(page, "It happened");
  await confirm(page, "Record that it happened");
  expect(await deployer.ask("second", "site")).toMatchObject({ decision: "duplicate" });
  await expect(page.getByRole("button", { name: "Needs attention: 0" })).toBeVisible();
  await expect(page.getByRole("list", { name: "Latest, newest first" })).toContainText("site, repeat not carried out");
  await expect(region(page, "Pauses")).toContainText(
    /nobody knew whether "Write site".* has since said that it happened/,
  );

  const lose = async (key: string) => deployer.end(await deployer.ask(key), "unknown");
  for (const key of ["refused", "failed", "server"]) await lose(key);
  const unknown = region(page, "Unknown effects").getByRole("listitem").filter({ hasText: "It happened" });
  await expect(unknown).toHaveCount(3);
  await press(page, "Settle several");
  await page.getByRole("dialog").getByLabel("Write server.txt").uncheck();
  await lose("unseen");
  await page.getByRole("main", { includeHidden: true }).getByText("Write unseen.txt").first().waitFor();
  await page.getByLabel("They did not happen").check();
  await expectAccessible(page);
  await confirm(page, "Settle 2 effects");
  await expect(unknown).toHaveText([/server\.txt/, /unseen\.txt/]);

  await press(page, "Kill");
  await expect(page.getByRole("dialog")).toContainText("It does not end the agent's process");
  await expectNoClaim(page);
  await page.getByRole("dialog").getByLabel("Reason").fill("Enough");
  await confirm(page, "Kill 1 run");
  await expect(region(page, "State")).toContainText("“Enough”");
  await expectNoClaim(page);
});

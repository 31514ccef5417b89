import { expect, expectAccessible, open, region, test } from "../support";

const agent = "spender";

test("a runaway is seen on the fleet, found by its tool, and its model is given a price", async ({ page, stage }) => {
  const { api } = stage;
  async function ask(key: string, name: string, times: number, report: object) {
    const { id } = await api.post("/sessions", { agent, key });
    for (let time = 0; time < times; time++) {
      const { effectId } = await api.post(`/sessions/${id}/effects`, { key: `${time}`, name, details: { q: "same" } });
      await api.post(`/sessions/${id}/effects/${effectId}/end`, { outcome: "succeeded", ...report });
    }
    return id;
  }
  const runaway = await ask("wild", "deep_search", 6, { model: "vast-1", usage: { inputTokens: 2_500_000 } });
  await ask("calm", "file_note", 1, { usage: { costUsd: 0.25 } });
  const rows = page.getByRole("table", { name: "Runs" }).locator("tbody tr");

  await open(page, "/");
  await expect(rows.first()).toContainText("$0.25");
  await page.getByLabel("Sort by").selectOption("rate");
  await expect(rows.first()).toContainText(/Running, repeating.*6 × deep_search.*15M tokens.*no price/);
  await expectAccessible(page);
  await expect(region(page, "Agents")).toContainText("running (1 repeating)");
  await page.getByRole("link", { name: "1 run is repeating itself" }).click();
  await expect(rows).toHaveCount(1);

  await open(page, "/usage");
  await expect(region(page, "Agents").getByRole("row", { name: agent })).toContainText("$0.25+");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Set price of vast-1" }).click();
  await page.getByLabel("Dollars for a million input tokens").fill("0.075");
  await page.getByLabel("Dollars for a million output tokens").fill("3");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(region(page, "Prices").getByRole("row", { name: "vast-1" })).toContainText("$0.075");

  await page.getByRole("link", { name: "deep_search" }).click();
  await expect(rows).toHaveCount(1);
  await rows.getByRole("link", { name: runaway.slice(0, 8) }).click();
  await expect(region(page, "State")).toContainText("Running, and repeating itself");
  await expect(region(page, "Usage")).toContainText("15M in the last hour");
});

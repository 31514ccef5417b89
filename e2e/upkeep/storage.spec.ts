import { expect, expectAccessible, open, test } from "../support";

test("an admin shortens the history that unfinished runs keep, and turns trimming off", async ({ page, stage }) => {
  await open(page, "/storage");
  const dialog = page.getByRole("dialog");
  async function change(edit: () => Promise<unknown>) {
    await page.getByRole("button", { name: "Change" }).click();
    await edit();
    await dialog.getByRole("button", { name: "Save" }).click();
    await expect(dialog).toBeHidden();
  }
  await expect(page.getByText("Unfinished runs keep 30 days of history.")).toBeVisible();
  await change(async () => {
    await dialog.getByLabel("History to keep").fill("6");
    await dialog.getByRole("button", { name: "Save" }).click();
    await expect(dialog.getByLabel("History to keep")).toHaveAttribute("aria-invalid", "true");
    await dialog.getByLabel("History to keep").fill("6h");
    await expectAccessible(page);
  });
  await expect(page.getByText("Unfinished runs keep 6 hours of history.")).toBeVisible();
  await change(() => dialog.getByLabel("Trimming").selectOption("Off"));
  await expect(page.getByText("Trimming is off")).toBeVisible();
  expect((await stage.api.get("/storage")).trimming).toMatchObject({ enabled: false, keepHours: 6 });
});

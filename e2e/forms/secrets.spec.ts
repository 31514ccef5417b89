import { expect, expectAccessible, open, press, takeSecret, test } from "../support";

test("a token stays on screen until it is dismissed on purpose", async ({ page, stage: { api } }) => {
  const secret = page.getByRole("alertdialog");
  await open(page, "/tokens");
  await press(page, "Create a token");
  await page.getByLabel("Name").fill("Pressed twice");
  await page.getByRole("button", { name: "Create", exact: true }).dblclick({ delay: 150 });
  await expect(secret).toContainText("pp_");

  await page.mouse.click(2, 400);
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  await secret.getByRole("button", { name: "Done" }).click({ force: true });
  const warning = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect((await warning).type()).toBe("beforeunload");
  await (await warning).dismiss();

  const token = await takeSecret(page);
  await expect(secret).toBeHidden();
  await expect(page.getByRole("button", { name: "Create a token" })).toBeFocused();
  expect((await api.get("/tokens")).items.filter(({ name }) => name === "Pressed twice")).toHaveLength(1);
  expect(await page.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage }))).not.toContain(token);
});

test("an invitation is shown even if its form was closed before the answer came", async ({ page, stage: { api } }) => {
  await open(page, "/team");
  await press(page, "Invite someone");
  await page.getByLabel("Email").fill("late@example.com");
  const held = new Promise((resolve) => page.route("**/team", resolve, { times: 1 }));
  await press(page, "Create the link");
  const request = await held;
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await request.continue();
  expect(await takeSecret(page)).toContain("/join");
  const { id } = (await api.get("/invitations")).items.find(({ email }) => email === "late@example.com");
  await api.post(`/invitations/${id}/revoke`);
});

import { confirm, expect, expectAccessible, open, press, region, takeSecret, test } from "../support";

const password = "a long test password";

/** Fails the test on anything that the content policy blocks. */
function watchPolicy(page) {
  const blocked: string[] = [];
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && blocked.push(message.text()));
  return blocked;
}

test("a viewer is invited, promoted, given a new password and removed, all on the record", async ({
  page,
  browser,
  stage,
}) => {
  test.slow();
  const theirs = await (await browser.newContext({ baseURL: stage.server.url })).newPage();
  const blocked = [watchPolicy(page), watchPolicy(theirs)];
  const run = await stage.client.start("access.unserved", { card: "card-4242" });

  await open(page, "/team");
  await press(page, "Invite someone");
  await page.getByLabel("Email").fill("night@example.com");
  await press(page, "Create the link");
  await theirs.goto(await takeSecret(page));
  await expect(region(page, "Open invitations")).toContainText("night@example.com");
  await expectAccessible(page);

  await theirs.getByLabel("Name").fill("Night shift");
  await theirs.getByLabel("Password").fill(password);
  await press(theirs, "Join");
  await theirs.waitForURL("/");
  await open(theirs, `/runs/${run.id}`);
  await expect(region(theirs, "Input")).toContainText("hidden from viewers");
  expect(await theirs.content()).not.toContain("card-4242");
  await theirs.goto("/audit");
  await expect(theirs.getByText("This page is for admins")).toBeVisible();

  await press(page, "Change role: Night shift");
  await page.getByRole("radio", { name: /^operator/i }).check();
  await page.getByLabel("Reason").fill("On call <this> week");
  await confirm(page, "Save");
  await press(page, "Reset password: Night shift");
  await press(page, "Create the link");
  await theirs.goto(await takeSecret(page));
  await theirs.getByLabel("New password").fill(`${password} 2`);
  await press(theirs, "Set the password");
  await theirs.waitForURL("/");

  await open(theirs, "/account");
  await theirs.getByLabel("Current password").fill(`${password} 2`);
  await theirs.getByLabel("New password").fill(password);
  await press(theirs, "Change the password");
  await expect(theirs.getByText("Your password is changed.")).toBeVisible();

  await open(theirs, `/runs/${run.id}`);
  await press(page, "Remove: Night shift");
  await press(page, "Remove");
  await expect(theirs).toHaveURL(/\/sign-in/);

  await open(page, "/audit");
  const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
  await expect(entries.first()).toContainText("Removed a member");
  await press(page, "Verify the chain");
  await expect(page.getByText(/^The chain is intact/)).toBeVisible();
  await page.getByLabel("What").selectOption({ label: "Changed a member's role" });
  await expect(entries.first()).toHaveText(
    /Night shift \(night@example.com\)“On call <this> week”.*previous role: viewer/,
  );
  await press(page, "Clear the filters");
  await expect(entries.first()).toContainText("Removed a member");
  await expectAccessible(page);
  expect(blocked.flat()).toEqual([]);
  await theirs.context().close();
});

test("an admin erases a finished run's payloads, and its timeline stays", async ({ page, stage }) => {
  const run = await stage.client.start("access.unserved", { card: "card-4242" });
  await stage.client.kill(run.id, { reason: "Not wanted" });
  await open(page, `/runs/${run.id}`);
  await press(page, "Erase payloads");
  await page.getByLabel("Reason").fill("The customer asked");
  await press(page, "Erase");
  await expect(region(page, "Input").getByRole("figure")).toContainText("erased");
  await expect(region(page, "Timeline").getByRole("button", { name: /payloads were erased/ })).toBeAttached();
});

import { admin } from "@/test/support/sign-in";
import { connection, expect, expectAccessible, open, openHydrated, press, test } from "../support";

const unsaved = (page) => page.getByRole("status").filter({ hasText: "Unsaved draft" });
const stored = (page) => page.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage }));

test("a reason outlasts every way out of its dialog, for its run only, until it is used or discarded", async ({
  page,
  stage: { client },
}) => {
  const [one, other] = [await client.start("forms.unserved"), await client.start("forms.unserved")];
  const reason = page.getByRole("dialog").getByLabel("Reason");
  const openKill = async ({ id }) => {
    await open(page, `/runs/${id}`);
    await press(page, "Kill");
  };
  await openKill(one);
  await reason.fill("It loops");
  await expect(unsaved(page)).toBeHidden();
  for (const leave of [() => page.mouse.click(2, 400), () => page.keyboard.press("Escape")]) {
    await leave();
    await expect(reason).toBeHidden();
    await press(page, "Kill");
    await expect(reason).toHaveValue("It loops");
  }
  await expect(reason).toBeFocused();
  await expect(unsaved(page)).toBeVisible();
  await expectAccessible(page);

  await openKill(other);
  await expect(reason).toHaveValue("");
  await reason.fill("A second thought");
  await press(page, "Cancel");
  await press(page, "Kill");
  await expect(reason).toHaveValue("");

  await page.keyboard.press("Escape");
  const kill = page.getByRole("button", { name: "Kill", exact: true });
  await expect(kill).toHaveAccessibleDescription("");

  await open(page, `/runs/${one.id}`);
  await expect(kill).toHaveAccessibleDescription("Has an unsaved draft");
  await expectAccessible(page);
  await kill.click();
  await expect(reason).toHaveValue("It loops");
  await press(page, "Kill 1 run");
  await expect.poll(() => stored(page)).not.toContain("draft");
});

test("a summary outlasts the end of a session, and the next person does not see it", async ({
  page,
  context,
  stage: { api },
}) => {
  const hold = await api.post("/holds", { scope: { labels: { forms: "session" } } });
  const path = `/holds/${hold.id}/review`;
  const summary = page.getByRole("textbox", { name: "Summary" });
  await openHydrated(page, path);
  await press(page, "Write the summary");
  await summary.fill("Half a thought");

  await context.clearCookies();
  // The page finds that the session has ended when it fetches this change.
  await api.patch(`/holds/${hold.id}`, { reason: "A change" });
  await expect(page).toHaveURL(/sign-in/);
  await page.getByLabel("Email").fill(admin.email);
  await page.getByLabel("Password").fill(admin.password);
  await press(page, "Sign in");
  await expect(summary).toHaveValue("Half a thought");
  await expect(unsaved(page)).toBeVisible();
  expect(await stored(page)).not.toContain(admin.password);
  const cookies = await context.cookies();

  const invitation = await api.post("/invitations", { email: `${hold.id}@example.com`, role: "operator" });
  // An open page would go to the sign-in page by itself, and cut short the next navigation.
  await page.goto("about:blank");
  await context.clearCookies();
  await page.goto(path);
  await expect(page).toHaveURL(`/sign-in?next=${encodeURIComponent(path)}`);
  await page.goto(invitation.url);
  await page.getByLabel("Name").fill("Next person");
  await page.getByLabel("Password").fill(admin.password);
  await press(page, "Join");
  await page.waitForURL("/");
  await openHydrated(page, path);
  await press(page, "Write the summary");
  await expect(summary).not.toHaveValue(/Half a thought/);

  await context.addCookies(cookies);
  await openHydrated(page, path);
  await expect(summary).toHaveValue("Half a thought");
  await press(page, "Discard the draft");
  expect(await stored(page)).not.toContain("Half a thought");
});

test("what is typed before the scripts load is kept when they do", async ({ page, stage: { client } }) => {
  const run = await client.start("forms.unserved");
  let letScriptsLoad = null;
  const allowed = new Promise((resolve) => {
    letScriptsLoad = resolve;
  });
  await page.route("**/_next/**/*.js", (route) => allowed.then(() => route.continue()));
  await page.goto(`/runs/kill?ids=${run.id}`, { waitUntil: "commit" });
  await page.getByLabel("Reason").fill("Typed early");
  letScriptsLoad();
  await expect(connection(page)).toHaveText("Live");
  await expect(page.getByLabel("Reason")).toHaveValue("Typed early");
  expect(await stored(page)).toContain("Typed early");
});

test("problems stand beside their fields; choices are kept, and a secret address is not", async ({ page }) => {
  const dialog = page.getByRole("dialog");
  const kinds = dialog.getByRole("group", { name: "Alerts to send" });
  await open(page, "/alerts");
  await press(page, "Add a destination");
  await press(page, "Add");
  await expect(dialog.getByRole("alert")).toHaveCount(2);
  await expect(dialog.getByLabel("Name")).toBeFocused();

  await dialog.getByLabel("Name").fill("Pager");
  await dialog.getByLabel("URL").fill("ftp://127.0.0.1/hush");
  await dialog.getByRole("radio", { name: /^Slack/ }).check();
  for (const kind of await kinds.getByRole("checkbox").all()) await kind.uncheck();
  await press(page, "Add");
  await expect(kinds).toHaveAccessibleDescription("Must name at least one kind.");
  await expect(dialog.getByLabel("URL")).toHaveAccessibleDescription("Must be an http or https address.");
  await expect(dialog.getByLabel("URL")).toBeFocused();
  await expect(dialog.getByRole("alert")).toHaveCount(2);
  await expectAccessible(page);

  expect(await stored(page)).not.toContain("hush");
  await open(page, "/alerts");
  await press(page, "Add a destination");
  await expect(dialog.getByLabel("Name")).toHaveValue("Pager");
  await expect(dialog.getByRole("radio", { name: /^Slack/ })).toBeChecked();
  await expect(kinds.getByRole("checkbox", { checked: true })).toHaveCount(0);
});

import { apiOf } from "@/test/support/api";
import { admin } from "@/test/support/sign-in";
import { expect, expectAccessible, open, press, takeSecret, test } from "../support";

test("a token is shown once, works, and is revoked", async ({ page, stage }) => {
  await open(page, "/tokens");
  await press(page, "Create a token");
  await page.getByRole("dialog").getByLabel("Name").fill("Night script");
  await page.getByRole("radio", { name: /^viewer/i }).check();
  await press(page, "Create");
  const token = await takeSecret(page);
  const listRuns = async () => (await apiOf({ url: stage.server.url, token }).send("GET", "/runs")).status;
  expect(await listRuns()).toBe(200);
  await expect(page.getByRole("row", { name: /Night script/ })).toBeVisible();
  await expectAccessible(page);

  await press(page, "Revoke Night script");
  await press(page, "Revoke");
  await expect(page.getByRole("row", { name: /Night script/ })).toContainText("Revoked");
  expect(await listRuns()).toBe(401);
});

test("signing in leads to the page that was asked for; the theme is kept; a phone reaches every page", async ({
  page,
  context,
}) => {
  await context.clearCookies();
  await page.goto(`/holds/${crypto.randomUUID()}`);
  await expectAccessible(page);
  await page.getByLabel("Email").fill(admin.email);
  await page.getByLabel("Password").fill(admin.password);
  await press(page, "Sign in");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/not found/i);
  await expectAccessible(page);

  await open(page, "/workers");
  await press(page, "Account and theme");
  await page.getByLabel("Theme", { exact: true }).selectOption("dark");
  await page.setViewportSize({ width: 375, height: 800 });
  await open(page, "/workers");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await press(page, "More");
  await page.getByRole("link", { name: "Tokens" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tokens");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("signing out does not send the next person to the page that was open", async ({ page, context, stage }) => {
  await context.clearCookies();
  const headers = { origin: stage.server.url };
  await context.request.post("/api/auth/sign-in/email", { data: admin, headers });
  await open(page, "/workers");
  const signInPages = [];
  page.on("request", (request) => request.isNavigationRequest() && signInPages.push(new URL(request.url()).search));
  // The page's own fetches can be refused before it hears that the sign-out worked. This makes that certain.
  await page.route("**/api/auth/sign-out", async (route) => {
    const response = await route.fetch();
    // The page has acted on the first refusal by the time that it asks again.
    for (let refusals = 0; refusals < 2; refusals++) {
      await page.waitForResponse((answer) => answer.status() === 401 && answer.url().includes("/overview"));
    }
    await route.fulfill({ response });
  });
  await press(page, "Account and theme");
  await press(page, "Sign out");
  await expect(page).toHaveURL(/sign-in/);
  expect(signInPages).toEqual([""]);
});

/** The demo has every kind of thing that a page can show, so every page is checked against it. */
import { readdirSync } from "node:fs";
import { waitFor } from "@/test/support/wait";
import { confirm, expect, expectAccessible, open, press, region } from "../support";
import { type Demo, test } from "../support/demo";
import { banners } from "../support/shipping";

const realRun = (demo: Demo, agent: string, what: string, is: (run) => unknown) =>
  waitFor(
    what,
    async () => (await demo.api.get(`/runs?agent=${agent}`)).items.find((run) => !run.isDrill && is(run)),
    120_000,
  );

const overdueRun = (demo: Demo) =>
  realRun(demo, "stuck-job", "an overdue pause", (run) => run.status === "pausing" && run.overdue);

/** For each page of the dashboard, an address at which the demo has something to show. */
async function addresses(demo: Demo) {
  const run = await overdueRun(demo);
  const drill = await waitFor("a drill", async () => (await demo.api.get("/drills?agent=refunds")).items[0]);
  const fills = { runs: run.id, holds: run.holdIds[0], drills: drill.id, agents: "refunds", trust: "refunds" };
  const pages = readdirSync("app/(dashboard)", { recursive: true }).filter((file) => file.endsWith("page.tsx"));
  return pages.map((file) =>
    `/${file}`
      .replace(/\/?page\.tsx$/, "")
      .replace(/(\w+)\/\[\w+\]/, (_, section) => `${section}/${fills[section]}`)
      .replace("[...unknown]", "nowhere")
      .replace("/runs/kill", `/runs/kill?ids=${run.id}`)
      .replace(/^$/, "/"),
  );
}

test("a held payment is rejected, and corrected by a message", async ({ page, demo }) => {
  const { id, holdIds } = await realRun(
    demo,
    "wrong-amount",
    "a held payment",
    (run) => run.status === "paused" && run.heldEffects,
  );
  expect(holdIds).toHaveLength(1);
  await open(page, `/runs/${id}`);
  await press(page, "Reject Pay $48,000.00");
  await page.getByRole("dialog").getByLabel("Reason").fill("The invoice is for $480");
  await confirm(page, "Reject effect");
  await page.getByLabel("Message", { exact: true }).fill("Pay $480");
  await press(page, "Send");
  await expect(page.getByRole("list", { name: "Messages" })).toContainText("Pay $480");
  await press(page, "Resume");
  await press(page, "Resume 1 run");
  await expect(region(page, "State").getByRole("heading")).toHaveText("Completed");
  expect(await demo.postingsOf(id)).toMatchObject([{ account: "payments", body: { cents: 48_000 } }]);
});

test("someone who is invited to the demo can sign out, and in again", async ({ page, context, demo }) => {
  const password = "a long test password";
  await context.clearCookies();
  await page.goto((await demo.api.post("/invitations", { email: "guest@example.com", role: "viewer" })).url);
  await page.getByLabel("Name").fill("Guest");
  await page.getByLabel("Password").fill(password);
  await press(page, "Join");
  await page.waitForURL("/");
  await open(page, "/team");
  await press(page, "Account and theme");
  await press(page, "Sign out");
  await page.getByLabel("Email").fill(" Guest@Example.com ");
  await page.getByLabel("Password").fill(password);
  await expectAccessible(page);
  await press(page, "Sign in");
  await page.waitForURL("/");
});

test("every page fits a phone and a desktop, passes axe, and hydrates", async ({ page, demo }) => {
  test.setTimeout(600_000);
  const all = await addresses(demo);
  expect(all).toContain("/trust/refunds");
  for (const address of all) {
    await test.step(address, async () => {
      await open(page, address);
      await expect(page.getByText("Loading", { exact: true })).toHaveCount(0);
      await expectAccessible(page);
    });
  }
});

test("on a phone, the Pause of the agent that is filtered by is on screen", async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await open(page, "/");
  await page.getByLabel("Agent", { exact: true }).selectOption("wrong-amount");
  await expect(page.getByRole("button", { name: "Pause agent wrong-amount" })).toBeInViewport({ ratio: 1 });
});

test("no page loads for ever, or fails, over nonsense in its address", async ({ page, demo }) => {
  test.setTimeout(300_000);
  const names = "agent status cursor label hold selected at from to mark month day period action actor kind standing";
  const nonsense = new URLSearchParams(names.split(" ").map((name) => [name, "%?"]));
  for (const address of await addresses(demo)) {
    await test.step(address, async () => {
      await open(page, `${address}${address.includes("?") ? "&" : "?"}${nonsense}`);
      await expect(page.getByText("Loading", { exact: true })).toHaveCount(0);
      await expect(page.getByText(/could not be (loaded|shown)/)).toHaveCount(0);
    });
  }
});

test("an overdue pause is there to act on, and another follows it", async ({ page, demo }) => {
  const { id, holdIds } = await overdueRun(demo);
  await page.setViewportSize({ width: 375, height: 700 });
  await open(page, "/");
  // A phone shows one banner, and the held payment's hold is the newer.
  await banners(page).locator(`[href="/holds/${holdIds[0]}"]`).click();
  await region(page, "Overdue").getByRole("button", { name: "Abort 1 effect" }).click();
  await confirm(page, "Abort 1 effect");
  await expect(region(page, "Overdue")).toBeHidden();
  expect((await demo.api.get(`/runs/${id}`)).status).toBe("blocked");
  expect((await overdueRun(demo)).id).not.toBe(id);
});

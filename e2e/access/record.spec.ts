import { readFile } from "node:fs/promises";
import { apiOf } from "@/test/support/api";
import { expect, expectAccessible, open, press, region, test, toasts } from "../support";

const password = "a long test password";

test("the audit trail finds a pause by the id that it shows, with its later reason, and exports it", async ({
  page,
  stage,
}) => {
  const api = apiOf(stage.server);
  const run = await stage.client.start("access.unserved", {});
  const hold = await stage.client.pause({ runIds: [run.id] });
  await api.patch(`/holds/${hold.id}`, { reason: "Paying twice" });
  await api.post(`/holds/${hold.id}/release`, { reason: "The bank is back" });
  await stage.client.kill(run.id, { reason: "Not wanted" });
  const named = `Run ${run.id.slice(0, 8)} of access.unserved`;

  await open(page, "/audit?from=yesterday");
  await press(page, "Clear the filters");
  const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
  await page.getByRole("searchbox").fill(` ${run.id.slice(0, 8).toUpperCase()} `);
  await expect(entries).toContainText([
    `Killed ${named}“Not wanted”`,
    `Resumed ${named}“The bank is back”`,
    `Gave the reason for a pause ${named}`,
    `Paused ${named}“Paying twice” added`,
    `Started a run ${named}`,
  ]);
  await expect(entries).toHaveCount(5);
  await expectAccessible(page);

  await page.getByLabel("What").selectOption({ label: "Paused" });
  await expect(entries).toHaveCount(1);
  await open(page, page.url());
  await expect(entries).toHaveCount(1);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  const [, ...rows] = (await readFile(await download.path(), "utf8")).trimEnd().split("\r\n");
  expect(rows).toEqual([expect.stringContaining(`"Paused","${named}","access.unserved","Paying twice"`)]);

  await open(page, `/history?q=${encodeURIComponent(`${named} bank`)}`);
  await expect(page.getByRole("row", { name: named })).toContainText("giving the reason “The bank is back”");
  await expectAccessible(page);
});

test("a changed role, and a removal, reach an open tab", async ({ browser, stage }) => {
  const api = apiOf(stage.server);
  const run = await stage.client.start("access.unserved", { order: 1 });
  const email = "open-tab@example.com";
  const context = await browser.newContext({ baseURL: stage.server.url });
  const page = await context.newPage();
  await page.goto((await api.post("/invitations", { email, role: "viewer" })).url);
  await page.getByLabel("Name").fill("Open tab");
  await page.getByLabel("Password").fill(password);
  await press(page, "Join");
  await page.waitForURL("/");
  const { id } = (await api.get("/members")).items.find((member) => member.email === email);

  await open(page, `/runs/${run.id}`);
  await page.evaluate(() => Object.assign(window, { isSameLoad: true }));
  await expect(region(page, "Input")).toContainText("hidden from viewers");
  await api.patch(`/members/${id}`, { role: "admin" });
  await expect(toasts(page)).toContainText("Your role has been changed to admin.");
  await expect(region(page, "Input")).not.toContainText("hidden from viewers");
  await page.getByRole("link", { name: "Team" }).click();
  await expect(region(page, "Members")).toContainText(email);

  await api.patch(`/members/${id}`, { role: "viewer" });
  await expect(page.getByText("This page is for admins")).toBeVisible();
  await expect(page.getByRole("button", { name: "Pause all" })).toBeDisabled();
  expect(await page.evaluate(() => window.isSameLoad)).toBe(true);

  await api.post(`/members/${id}/remove`);
  await expect(page).toHaveURL(/\/sign-in/);
  await context.close();
});

import { expect, expectAccessible, open, press, region, toasts } from "../support";
import { address, banners, headline, rowOf, rows, standingHolds, test } from "../support/shipping";

test("filters live in the address, and a selection is paused, resumed and killed", async ({ page, stage, dock }) => {
  const north = await dock.planning("north", { labels: { route: "north" } });
  const south = await dock.planning("south", { labels: { route: "south" } });
  const west = await dock.shipping("west", { agent: "courier" });
  await open(page, "/");
  await expect(page.getByRole("button", { name: "Running 3" })).toBeVisible();

  await page.getByLabel("Agent", { exact: true }).selectOption("shipper");
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole("searchbox").fill("route=south");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/agent=shipper.*label=route%3Dsouth/);
  await open(page, page.url());
  await expect(rows(page)).toContainText([south.name]);
  await expect(rows(page)).toHaveCount(1);
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(page.getByText("No runs match")).toBeVisible();
  await expect(page.getByRole("main").getByRole("status")).toHaveText("0 runs found");

  await open(page, "/");
  for (const { name } of [north, south]) await page.getByLabel(`Select ${name}`).check();
  await region(page, "Selection").getByRole("button", { name: "Pause" }).click();
  await expect(headline(page)).toHaveText("2 of 2 paused");
  await page.goBack();
  await expect(banners(page)).toContainText(/2 selected runs.*Operator.*no reason given.*2 of 2 paused/);
  await expect(rowOf(page, west)).toContainText("Running");
  await expectAccessible(page);

  north.answer();
  await page.getByLabel(`Select ${south.name}`).uncheck();
  await region(page, "Selection").getByRole("button", { name: "Resume" }).click();
  await press(page, "Resume 1 run");
  await stage.client.result(north.id);

  await press(page, "Clear");
  for (const { name } of [south, west]) await page.getByLabel(`Select ${name}`).check();
  await press(page, "Kill");
  await expect(page.getByRole("list", { name: "What is lost" })).toContainText("left unknown: Ship west");
  await page.getByRole("dialog").getByLabel("Reason").fill("Wrong depot");
  await press(page, "Kill 2 runs");
  await expect(toasts(page)).toContainText("Killed 2 runs.");
  for (const { id } of [south, west]) expect((await stage.client.get(id)).status).toBe("killed");
  expect(dock.shipped("north", "south")).toEqual([1, 0]);
});

test("an agent, a label and a run are each paused with one press", async ({ page, stage, dock }) => {
  const run = await dock.planning("east", { labels: { route: "east" } });
  await open(page, "/?label=route%3Deast");
  for (const name of [`Pause ${run.name}`, "Pause this label", "Pause agent shipper"]) {
    await expect(async () => {
      if (await page.getByRole("button", { name: /^Show all \d+ agents/ }).isVisible()) {
        await page.getByRole("button", { name: /^Show all \d+ agents/ }).click();
      }
      await expect(page.getByRole("button", { name, exact: true })).toBeVisible({ timeout: 500 });
    }).toPass();
    await press(page, name);
    await expect(headline(page)).toHaveText("1 of 1 paused");
    await page.goBack();
  }
  expect((await standingHolds(stage)).map(({ scope }) => scope)).toEqual([
    { agent: "shipper" },
    { labels: { route: "east" } },
    { runIds: [run.id] },
  ]);
  await page.getByRole("link", { name: "Holds", exact: true }).click();
  await expect(page.getByRole("table", { name: "Standing holds" }).getByRole("row")).toHaveCount(4);
  await expectAccessible(page);
});

test("a run is started from the fleet, which is paged on the server", async ({ page, stage, dock }) => {
  await open(page, "/");
  await press(page, "Start a run");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Agent").selectOption("shipper");
  await dialog.getByLabel("Input").fill("{ parcels: ");
  await press(page, "Start");
  await expect(dialog).toContainText("This is not valid JSON");
  await dialog.getByLabel("Input").fill('{ "parcels": ["typed"] }');
  await press(page, "Start");
  await expect(region(page, "State").getByRole("heading")).toHaveText("Completed");
  expect(dock.shipped("typed")).toEqual([1]);

  await stage.client.pause({ agent: "shipper" });
  await Promise.all(Array.from({ length: 27 }, () => stage.client.start("shipper", { parcels: [] })));
  await open(page, "/?status=paused");
  await expect(page.getByRole("button", { name: "Paused 27" })).toBeVisible();
  await expect(rows(page)).toHaveCount(25);
  expect((await page.request.get("/api/v1/runs")).headers()["content-encoding"]).toBe("gzip");
  await press(page, "Older");
  await expect(rows(page)).toHaveCount(2);
});

test("text from agents and users stays text, and a secret reaches no page", async ({ page, stage, dock }) => {
  const markup = `<img src=x onerror="throw Error('ran')"></script>`;
  const run = await dock.planning("marked", { labels: { tag: markup }, note: markup });
  const hold = await stage.client.pause({ labels: { tag: markup } }, { reason: markup });
  await expect.poll(async () => (await stage.client.get(run.id)).status).toBe("paused");
  run.answer();
  await stage.api.post(`/runs/${run.id}/advance`);
  await expect.poll(async () => (await stage.client.get(run.id)).heldEffects).toBe(1);

  const received: string[] = [];
  await page.route(
    ({ pathname }) => !/^\/(_next\/static|api\/v1\/live)/.test(pathname),
    async (route) => {
      const response = await route.fetch();
      received.push(await response.text());
      await route.fulfill({ response });
    },
  );
  await open(page, "/");
  await expect(rowOf(page, run)).toContainText(`tag=${markup}`);
  await expect(banners(page)).toContainText(`Runs labelled tag=${markup}`);
  await banners(page).getByRole("link").click();
  await expect(page).toHaveURL(`/holds/${hold.id}`);
  await expect(page.getByText(markup, { exact: true })).toBeVisible();
  await press(page, "Resume");
  await expect(page.getByRole("dialog")).toContainText("1 effect will fire first");
  await expect(page.getByRole("dialog")).toContainText(markup);
  await expect(page.getByRole("dialog")).toContainText("address: secret");
  await expect(page.locator("img")).toHaveCount(0);
  await expectAccessible(page);
  await page.unrouteAll({ behavior: "wait" });
  expect(received.join()).toContain("onerror");
  expect(received.join()).not.toContain(address);
});

test("by keyboard alone: find a run, select it, pause everything and resume", async ({ page, stage, dock }) => {
  const run = await dock.planning("keyed", { labels: { by: "keyboard" } });
  await dock.planning("other");
  const { keyboard } = page;
  async function tabTo(name: string) {
    const button = page.getByRole("button", { name, exact: true }).last();
    await expect(button).toBeVisible();
    for (let tabs = 0; tabs < 40 && !(await button.evaluate((it) => it.matches(":focus"))); tabs++) {
      await keyboard.press("Tab");
    }
    await expect(button).toBeFocused();
  }

  await open(page, "/holds");
  await keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Go to Fleet");
  await keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(async () => {
    await keyboard.type("gf");
    await expect(rows(page)).toHaveCount(2, { timeout: 2000 });
    await expect(page.getByRole("searchbox")).toBeVisible({ timeout: 2000 });
  }).toPass();
  await keyboard.type("/keyboard");
  await expect(rows(page)).toHaveCount(1);
  await keyboard.press("Shift+Tab");
  await keyboard.type("jx");
  await expect(page.getByLabel(`Select ${run.name}`)).toBeChecked();

  await keyboard.press("Shift+P");
  expect(await standingHolds(stage)).toEqual([]);
  await keyboard.press("Enter");
  await expect(headline(page)).toHaveText("2 of 2 paused");
  run.answer();
  await tabTo("Resume");
  await keyboard.press("Enter");
  await tabTo("Resume all");
  await keyboard.press("Enter");
  await stage.client.result(run.id);
});

import { expect, expectAccessible, open, press } from "../support";
import { headline, test } from "../support/shipping";

test("each of a run's holds says why it stands, and a second press of Pause is answered", async ({
  page,
  stage,
  dock,
}) => {
  const { id } = await dock.planning("crowded");
  for (const reason of ["Wrong address", "Customs want a look"]) await stage.client.pause({ runIds: [id] }, { reason });
  await open(page, `/runs/${id}`);
  await expect(page.getByRole("list", { name: "Holds on this run" }).getByRole("listitem")).toHaveText([
    /Customs want a look$/,
    /Wrong address$/,
  ]);
  await expectAccessible(page);

  await press(page, "Pause all");
  await expect(headline(page)).toHaveText("1 of 1 paused");
  await press(page, "Pause all");
  await expect(page.getByText(/^This hold of yours already covers these runs/)).toBeVisible();

  await press(page, "Resume");
  await expect(page.getByRole("dialog")).toContainText(/1 run will stay held1 run by 2 holds.*Customs want a look/);
});

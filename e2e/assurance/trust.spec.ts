import { drillAgents } from "@/test/support/drills";
import { waitFor } from "@/test/support/wait";
import { expect, expectAccessible, test } from "../support";

test("a run that a deploy has stranded leads its agent's trust, and counts as a failed resume", async ({
  page,
  stage,
}) => {
  const { client, outside } = stage;
  const agent = "stranded.payer";
  const old = await stage.worker("stranded-1", drillAgents, { PREFIX: "stranded" });
  outside.stall("think stranded");
  const { id } = await client.start(agent, { tag: "stranded" });
  await outside.reached("think stranded");
  const hold = await client.pause({ runIds: [id] });
  await waitFor("the pause", async () => (await client.get(id)).status === "paused");
  await old.stop();
  await page.goto(`/trust/${agent}`);
  await expect(page.getByRole("heading", { name: /^Unproven: no worker is connected/ })).toBeVisible();

  const deployed = await stage.worker("stranded-2", drillAgents, { PREFIX: "stranded", VERSION: "2" });
  await client.resume(hold.id);
  await expect(page.getByRole("heading", { name: "Broken: 1 run is blocked" })).toBeVisible();
  await expect(page.getByText("No worker could load its version")).toBeVisible();
  await expect(page.getByText("0 of 1 resume in 35 days")).toBeVisible();
  await expectAccessible(page);
  await deployed.stop();
});

import { expect, test } from "../support";

test("an attached agent is offered only a live drill, whose pass and review claim only that its tools stop", async ({
  page,
  stage: { api },
}) => {
  const { id } = await api.post("/sessions", { agent: "drilled-coder", key: "job" });
  const { effectId } = await api.post(`/sessions/${id}/effects`, { key: "a", name: "write_file" });
  await page.goto("/trust/drilled-coder");
  await expect(page.getByRole("heading", { name: "Unproven: nothing recent shows that its tools stop" })).toBeVisible();
  await expect(page.getByText("A pause is timed only if it waits for an open effect")).toBeVisible();
  await page.getByRole("button", { name: "Run a drill" }).click();
  await expect(page.getByRole("dialog").getByRole("radio")).toHaveCount(1);
  await page.getByRole("button", { name: "Start the drill" }).click();
  await expect(page.getByText("Pausing…")).toBeVisible();
  await api.post(`/sessions/${id}/effects/${effectId}/end`, { outcome: "succeeded" });
  await expect(page.getByText(/^The tools of 1 attached run stopped/)).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Checkpoint intact" })).toContainText("Does not apply");

  await page.getByRole("link", { name: "See its trust" }).click();
  await expect(page.getByRole("heading", { name: "Trusted: you can stop its tools" })).toBeVisible();
  await expect(page.getByText("Clean resumes")).toHaveCount(0);

  await page.goto("/trust");
  const caveat = page.getByRole("list", { name: "Agents" }).getByText(/nothing of a checkpoint or a resume/);
  expect(await caveat.evaluate((line) => line.scrollHeight - line.clientHeight)).toBe(0);

  const [{ holdIds }] = (await api.get("/drills?agent=drilled-coder")).items;
  await page.goto(`/holds/${holdIds[0]}/review`);
  await expect(page.getByRole("heading", { name: /^Tools stopped in/ })).toBeVisible();
  await expect(page.getByRole("heading", { name: "1 released" }).first()).toBeVisible();
  await expect(page.getByRole("region", { name: "Figures" })).toContainText("not known for attached runs");
});

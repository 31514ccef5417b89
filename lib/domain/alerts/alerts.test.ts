import { expect, test } from "vitest";
import { outcomeOf } from "./answers";
import { bodyFor, holdIdOf, viewAlert } from "./bodies";
import { addOccurrence, openAlert, raiseTimeOf } from "./grouping";
import { occurrenceOfEvent } from "./occurrences";
import { retryDelayMs } from "./retries";

test.each([
  ["after two quiet seconds", 1000, [], 3000],
  ["after ten seconds, however long the trouble goes on", 9500, [], 10_000],
  ["at once if it is the third in five minutes", 0, [-1000, -2000], 2000],
  ["when the oldest of three sent is five minutes old", 0, [-1000, -2000, -3000], 297_000],
])("an alert is raised %s", (_, lastAt, sentAt, expected) => {
  expect(raiseTimeOf({ kind: "leak", createdAt: 0, lastAt }, sentAt)).toBe(expected);
  expect(raiseTimeOf({ kind: "hold_placed", createdAt: 0, lastAt }, sentAt)).toBeLessThanOrEqual(10_000);
});

test("a delivery is tried ten times, and a receiver can delay one by an hour at most", () => {
  expect([retryDelayMs(1), retryDelayMs(9), retryDelayMs(10)]).toEqual([1000, 14_400_000, null]);
  expect([retryDelayMs(1, 90), retryDelayMs(1, 1e12)]).toEqual([90_000, 3_600_000]);
});

test.each([
  ["slack", [400, 403, 404, 410]],
  ["webhook", [410]],
])("of the errors from %s, only %j are final, and only 410 disables", (kind, final) => {
  const statuses = [400, 403, 404, 408, 410, 429, 500, 503];
  expect(statuses.filter((httpStatus) => outcomeOf(kind, { httpStatus }).isFinal)).toEqual(final);
  expect(statuses.filter((httpStatus) => outcomeOf(kind, { httpStatus }).isGone)).toEqual([410]);
});

test.each([
  ["invalid_blocks\n", "Slack answered 400 (invalid_blocks)."],
  ["<h1>An internal page</h1>", "Slack answered 400."],
  ['{"key":"a_secret"}', "Slack answered 400."],
])("a body is shown only if it is one of Slack's codes: %j", (body, error) => {
  expect(outcomeOf("slack", { httpStatus: 400, body }).error).toBe(error);
});

test("users' words reach Slack only as plain text, within its limit", () => {
  const message = `<!channel> <https://a.example|here> ${"😀".repeat(3000)}`;
  const occurrence = { kind: "leak", message, agent: "refunds", runId: "r", holdId: null };
  const alert = openAlert("a", occurrence, 0);
  addOccurrence(alert, occurrence, 0);
  const { blocks, text } = JSON.parse(
    bodyFor("slack", viewAlert(alert, { project: "default", projectUrl: "https://pause.example" })),
  );
  const [header, section, context] = blocks;
  expect(section.text).toMatchObject({ type: "plain_text", text: expect.stringContaining("<!channel>") });
  expect(section.text.text.length).toBeLessThanOrEqual(3000);
  expect(JSON.stringify([text, header, context])).not.toContain("channel");
  expect(context.elements[0].text).toBe("<https://pause.example/runs/r|Open in Pausepoint>");
});

test.each(["", " \n"])("an error with the message %j still gives Slack a text", (message) => {
  const about = { agent: "refunds", runId: "r", holdId: null };
  const alert = openAlert(
    "a",
    { ...about, ...occurrenceOfEvent({ type: "resume.failed", data: { message }, ...about }) },
    0,
  );
  const { blocks } = JSON.parse(
    bodyFor("slack", viewAlert(alert, { project: "default", projectUrl: "https://pause.example" })),
  );
  expect(blocks[1].text.text).toBe("Run r of refunds was resumed, but did not get going again.");
});

test("Slack gets the run, the effect, the hold's reasons and the time, however long the trouble's own words", () => {
  const about = { agent: "refunds", runId: "3f2a9c1e-0000", holdId: "h" };
  const event = {
    type: "pause.overdue",
    data: { waitingOn: "effects", budgetMs: 30_000 },
    effects: ["pay", "x".repeat(2000)],
  };
  const occurrence = { ...about, ...occurrenceOfEvent({ ...event, ...about }) };
  const alert = openAlert("a", occurrence, 60_000);
  addOccurrence(alert, occurrence, 60_000);
  const hold = {
    ...{
      scope: { agent: "refunds" },
      source: "operator",
      placedBy: { name: "Ann" },
      reason: "Paying\ntwice",
      createdAt: 0,
    },
    ...{ releasedAt: 90_000, releasedBy: { kind: "user", name: "Bob" }, releaseReason: "Mended." },
  };
  const [, trouble, story, context] = JSON.parse(
    bodyFor("slack", viewAlert(alert, { project: "default", projectUrl: "https://pause.example" }, hold)),
  ).blocks;
  expect(trouble.text.text).toMatch(
    /^Run 3f2a9c1e of refunds did not stop within its budget of 30 s. It was still waiting for the effects "pay" and "x+…$/,
  );
  expect(story.text.text).toBe(
    "Ann paused the agent refunds on 1 Jan 1970, 00:00:00 UTC, giving the reason “Paying twice”. Bob released the hold on 1 Jan 1970, 00:01:30 UTC, giving the reason “Mended.”",
  );
  expect(context.elements.slice(1).map(({ text }) => text)).toEqual(["1 Jan 1970, 00:01:00 UTC", "Agent: refunds"]);
});

test("a pause that failed gets no line which says that somebody paused the agent", () => {
  const about = { holdIds: ["a"], path: "/holds/a" };
  expect(["pause_overdue", "pause_failed"].map((kind) => holdIdOf({ kind, ...about }))).toEqual(["a", undefined]);
});

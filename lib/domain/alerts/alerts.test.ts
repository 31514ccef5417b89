import { expect, test } from "vitest";
import { bodyFor, viewAlert } from "./bodies";
import { addOccurrence, openAlert, raiseTimeOf } from "./grouping";
import { retryDelayMs } from "./retries";

test.each([
  ["after two quiet seconds", 1000, [], 3000],
  ["after ten seconds, however long the trouble goes on", 9500, [], 10_000],
  ["at once if it is the third in five minutes", 0, [-1000, -2000], 2000],
  ["when the oldest of three sent is five minutes old", 0, [-1000, -2000, -3000], 297_000],
])("an alert is raised %s", (_, lastAt, sentAt, expected) => {
  expect(raiseTimeOf({ createdAt: 0, lastAt }, sentAt)).toBe(expected);
});

test("a delivery is tried ten times, and a receiver can delay one by an hour at most", () => {
  expect([retryDelayMs(1), retryDelayMs(9), retryDelayMs(10)]).toEqual([1000, 14_400_000, null]);
  expect([retryDelayMs(1, 90), retryDelayMs(1, 1e12)]).toEqual([90_000, 3_600_000]);
});

test("users' words reach Slack only as plain text, within its limit", () => {
  const message = `<!channel> <https://a.example|here> ${"😀".repeat(3000)}`;
  const occurrence = { kind: "leak", message, agent: "refunds", runId: "r", holdId: null };
  const alert = openAlert("a", occurrence, 0);
  addOccurrence(alert, occurrence, 0);
  const { blocks, text } = JSON.parse(bodyFor("slack", viewAlert(alert, "https://pause.example")));
  const [header, section, context] = blocks;
  expect(section.text).toMatchObject({ type: "plain_text", text: expect.stringContaining("<!channel>") });
  expect(section.text.text.length).toBeLessThanOrEqual(3000);
  expect(JSON.stringify([text, header, context])).not.toContain("channel");
  expect(context.elements[0].text).toBe("<https://pause.example/runs/r|Open in Pausepoint>");
});

test.each(["", " \n"])("an error with the message %j still gives Slack a text", (message) => {
  const alert = openAlert("a", { kind: "resume_failed", message, agent: "refunds", runId: "r", holdId: null }, 0);
  const { blocks } = JSON.parse(bodyFor("slack", viewAlert(alert, "https://pause.example")));
  expect(blocks[1].text.text).toBe("The error had no message.");
});

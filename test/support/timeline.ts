import { expect } from "vitest";
import { activitiesOf } from "@/lib/domain/engine/timeline/run-timeline";

/**
 * Checks that a window at the moment of each of a run's events has the same activities as its whole history has there.
 * The run must be at rest. Gives all its activities.
 */
export async function expectWindowsToAgree(api, runId: string) {
  const events = (await api.get(`/runs/${runId}/events`)).items;
  const all = activitiesOf(events);
  const path = `/dashboard/runs/${runId}/timeline`;
  expect((await api.get(path)).activities).toEqual(all);
  for (const at of new Set<number>(events.map((event) => Date.parse(event.at)))) {
    const { activities } = await api.get(`${path}?from=${at}&to=${at}`);
    // A call's start is counted back from its report, and can fall a moment before the step that it belongs to.
    const isOfLaterStep = ({ track, eventId }) =>
      track === "calls" &&
      events.some((event) => event.type === "checkpoint.saved" && Date.parse(event.at) > at && event.id < eventId);
    const there = all.filter(({ start, end }) => start <= at && at <= (end ?? at));
    expect(activities.filter((each) => !isOfLaterStep(each))).toEqual(there.filter((each) => !isOfLaterStep(each)));
  }
  return all;
}

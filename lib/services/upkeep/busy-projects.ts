import { type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { schemaOf } from "@/db/project-schemas";
import type { Services } from "@/lib/services/shared/context";

/** Whether the project's jobs have something to do, or will have within ten seconds. */
function isBusy(project: string, workerTimeoutMs: number): string {
  const any = (table: string, condition: string) =>
    `exists (select from ${schemaOf(project)}.${table} where ${condition})`;
  const soon = "now() + interval '10 seconds'";
  return [
    any("runs", "worker_id is not null"),
    any("runs", `ready_at < ${soon}`),
    any("runs", `review_at < ${soon}`),
    any("nudges", "true"),
    any("rule_trips", "pending"),
    // A hold that was placed a moment ago is being synced by the job that its commit woke.
    any("holds", "not synced and coalesce(released_at, created_at) < now() - interval '2 seconds'"),
    any("holds", `released_at is null and least(ends_at, ramp_due_at) < ${soon}`),
    any("leases", `due_at < ${soon}`),
    any("workers", `status = 'connected' and last_seen_at < now() - interval '${workerTimeoutMs / 2} ms'`),
    any("drills", "status = 'running'"),
    any("drill_schedules", `next_due_at < ${soon}`),
  ].join(" or ");
}

/** Which of these projects are busy. It takes one statement, so it names their schemas itself. */
export function findBusyProjects({ db, workerTimeoutMs }: Services, projects: string[]): Promise<string[]> {
  const names = projects.map((project) => `case when ${isBusy(project, workerTimeoutMs)} then '${project}' end`);
  return readJson(db.orm, sql.raw(`array_remove(array[${names.join(", ")}]::text[], null)`) as SQL<string[]>);
}

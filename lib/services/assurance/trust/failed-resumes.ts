import { and, desc, eq, inArray, isNotNull, isNull, sql, sum } from "drizzle-orm";
import { failedResumes, runs, trustDays } from "@/db/schema";
import { type FailedResume, trustOperations } from "@/lib/contract/assurance/trust";
import { refOf } from "@/lib/domain/shared/actors";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

export async function listFailedResumes(caller: Caller, given: unknown): Promise<Page<FailedResume>> {
  authorise(caller, "read");
  const { agent, resolved, limit, cursor } = parse(trustOperations.listFailedResumes.input, given);
  const { orm } = caller.db;
  const found = await orm
    .select({ failure: failedResumes, runStatus: runs.status })
    .from(failedResumes)
    .leftJoin(runs, eq(runs.id, failedResumes.runId))
    .where(
      and(
        agent === undefined ? undefined : eq(failedResumes.agent, agent),
        resolved && (resolved === "true" ? isNotNull : isNull)(failedResumes.resolvedAt),
        beyond(cursor, failedResumes, "<"),
      ),
    )
    .orderBy(desc(failedResumes.createdAt), desc(failedResumes.id))
    .limit(limit + 1);
  const totals = await orm
    .select({ agent: trustDays.agent, clean: sum(trustDays.cleanResumes).mapWith(Number) })
    .from(trustDays)
    .where(inArray(trustDays.agent, [...new Set(found.map(({ failure }) => failure.agent))]))
    .groupBy(trustDays.agent);
  const items = found.map(({ failure: { cleanResumesBefore, ...failure }, runStatus }) => {
    const clean = totals.find((total) => total.agent === failure.agent)?.clean ?? 0;
    return {
      ...failure,
      createdAt: iso(failure.createdAt),
      resolvedAt: iso(failure.resolvedAt),
      cleanResumesSince: clean - (cleanResumesBefore ?? clean),
      runStatus,
    };
  });
  return pageOf(items, limit, timeCursorOf);
}

/** A failed resume is resolved only once, and what was said about it is never rewritten. */
export async function resolveFailedResume(caller: Caller, given: unknown): Promise<{ resolved: number }> {
  authorise(caller, "operate");
  const input = parse(trustOperations.resolveFailedResume.input, given);
  return runCommand(caller, { name: "resolveFailedResume", input }, async (tx) => {
    const thisOne = eq(failedResumes.id, input.failureId);
    const [failure] = await tx.select().from(failedResumes).where(thisOne).for("update");
    if (!failure) throw new ServiceError("not_found", `There is no failed resume ${input.failureId}.`);
    if (failure.resolvedBy)
      throw new ServiceError("wrong_state", `${failure.resolvedBy.name} has already resolved this failed resume.`);
    const alike = and(
      eq(failedResumes.agent, failure.agent),
      eq(failedResumes.cause, failure.cause),
      sql`${failedResumes.version} is not distinct from ${failure.version}`,
      isNull(failedResumes.resolvedAt),
    );
    const resolved = await tx
      .update(failedResumes)
      .set({ resolvedAt: sql`clock_timestamp()`, resolvedBy: refOf(caller.actor), resolution: input.reason })
      .where(input.alike ? alike : thisOne)
      .returning({ id: failedResumes.id });
    return { resolved: resolved.length };
  });
}

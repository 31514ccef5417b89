import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf } from "@/db/bulk";
import { holdReportAgents, holdReports, holds, reviewActions, reviews } from "@/db/schema";
import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { FollowUps, RecurringFinding } from "@/lib/contract/assurance/reviews";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { headerOf } from "./build-report";
import { toAction } from "./views";

const SHOWN = 200;
const RECURRING_DAYS = 30;

const openReviews = sql`where closed_at is null order by opened_at desc, hold_id limit ${SHOWN}`;
const openActions = sql`where done_at is null order by created_at, id limit ${SHOWN}`;

const recurring = jsonRows<Omit<RecurringFinding, "lastAt"> & { lastAt: number }>(sql`
  select code, agent, count(*) as holds, ${epochMs(sql`max(placed_at)`)} as "lastAt",
    (array_agg(hold_id order by placed_at desc))[1] as "lastHoldId"
  from ${holdReportAgents}, unnest(findings) code
  where findings <> '{}' and placed_at > now() - ${RECURRING_DAYS}::int * interval '1 day'
  group by code, agent having count(*) > 1
  order by count(*) desc, max(placed_at) desc, code, agent limit ${SHOWN}`);

export async function getFollowUps(caller: Caller): Promise<FollowUps> {
  authorise(caller, "read");
  const ofReviews = sql`(select hold_id from ${reviews} ${openReviews})`;
  const found = await readTogether(caller.db.orm, {
    reviews: rowsOf(reviews, openReviews, ["summary"]),
    reviewCount: sql<number>`(select count(*) from ${reviews} where closed_at is null)`,
    actions: rowsOf(reviewActions, openActions),
    actionCount: sql<number>`(select count(*) from ${reviewActions} where done_at is null)`,
    holds: rowsOf(holds, sql`where id in (${ofReviews} union (select hold_id from ${reviewActions} ${openActions}))`),
    reports: jsonRows<{ id: string; findings: FindingCode[] }>(
      sql`select hold_id as id, findings from ${holdReports} where hold_id in ${ofReviews}`,
    ),
    recurring,
  });
  const headers = new Map(found.holds.map((hold) => [hold.id, headerOf(hold)]));
  const findingsOf = new Map(found.reports.map(({ id, findings }) => [id, findings]));
  return {
    reviews: {
      items: found.reviews.flatMap(({ holdId, openedAt, openedBy }) => {
        const hold = headers.get(holdId);
        return hold ? { hold, openedAt: iso(openedAt), openedBy, findings: findingsOf.get(holdId) ?? [] } : [];
      }),
      total: found.reviewCount,
    },
    actions: {
      items: found.actions.flatMap((action) => {
        const hold = headers.get(action.holdId);
        return hold ? { ...toAction(action), hold } : [];
      }),
      total: found.actionCount,
    },
    recurring: { items: found.recurring.map((one) => ({ ...one, lastAt: iso(one.lastAt) })), days: RECURRING_DAYS },
  };
}

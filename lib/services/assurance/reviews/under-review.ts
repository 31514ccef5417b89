import { type SQL, sql } from "drizzle-orm";
import { holdReports, holds, reviews } from "@/db/schema";

/** A subquery of the holds whose runs must be kept: their review is open, or their report is not yet final. */
export const holdsUnderReview: SQL = sql`(
  select ${reviews.holdId} from ${reviews} where ${reviews.closedAt} is null
  union
  select ${holdReports.holdId} from ${holdReports} where ${holdReports.dueAt} is not null
  union
  select ${holds.id} from ${holds} where not exists (select from ${holdReports} where ${holdReports.holdId} = ${holds.id})
)`;

import { type SQL, sql } from "drizzle-orm";
import { operations } from "@/db/schema";

/** The rows of `operations` for which the domain's `isUnknown` holds. Each side of the `or` has an index by run. */
export const unknownEffect: SQL = sql`(
  ${operations.kind} = 'effect' and (${operations.status} = 'unknown' or ${operations.ambiguous}))`;

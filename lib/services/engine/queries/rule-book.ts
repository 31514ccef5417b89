import { type SQL, sql } from "drizzle-orm";
import { readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { prices, rules } from "@/db/schema";
import { ruleOperations } from "@/lib/contract/engine/rules";
import type { RuleRecord } from "@/lib/domain/engine/model/rules";
import type { PriceRecord } from "@/lib/domain/engine/model/usage";
import { toWatchedRule, type WatchedRule } from "@/lib/domain/engine/rules/watch";

export const UNREADABLE_RULE = "This server cannot read it. A newer version may have saved it. Edit it, or upgrade.";

export function isReadable({ name, scope, when, mode }: RuleRecord): boolean {
  return ruleOperations.createRule.input.safeParse({ name, scope, when, mode }).success;
}

/** PostgreSQL gives a row a new `xmin` whenever it is written, so this changes with any rule or price. */
export const bookStamp: SQL<string> = sql`(
  select md5(string_agg(version, ',' order by version))
  from (select xmin::text as version from ${rules} union all select '' union all select xmin::text from ${prices}) versions)`;

export interface Book {
  stamp: string;
  rules: WatchedRule[];
  unreadable: RuleRecord[];
  prices: Map<string, PriceRecord>;
}

/** A project's rules and prices. Every admission needs them, so they are read again only when they have changed. */
export class RuleBook {
  /** It is up to date if its stamp equals `bookStamp`. */
  known: Book = { stamp: "", rules: [], unreadable: [], prices: new Map() };

  async readAgain(executor: Executor): Promise<Book> {
    const found = await readTogether(executor, {
      stamp: bookStamp,
      rules: rowsOf(rules, sql`order by created_at, id`),
      prices: rowsOf(prices),
    });
    const readable = new Set(found.rules.filter(isReadable));
    this.known = {
      stamp: found.stamp,
      rules: [...readable].map(toWatchedRule),
      unreadable: found.rules.filter((rule) => !readable.has(rule)),
      prices: new Map(found.prices.map((price) => [price.model, price])),
    };
    return this.known;
  }
}

declare module "@/lib/services/shared/context" {
  interface Services {
    ruleBook: RuleBook;
  }
}

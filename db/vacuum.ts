import { sql } from "drizzle-orm";
import { type Database, queryRows } from "./database";

/** The embedded database has no autovacuum and no checkpointer. One table at a time, so that requests run between. */
export async function vacuumEmbedded({ orm }: Database): Promise<void> {
  const tables = await queryRows<{ name: string }>(
    orm,
    sql`select tablename as name from pg_tables where schemaname = current_schema()`,
  );
  for (const { name } of tables) await orm.execute(sql`vacuum (analyze) ${sql.identifier(name)}`);
  await orm.execute(sql`checkpoint`);
}

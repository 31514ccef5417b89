import { customType } from "drizzle-orm/pg-core";

/** A timestamp that the code sees as milliseconds since 1970. */
export const instant = customType<{ data: number; driverData: string }>({
  dataType: () => "timestamp (3) with time zone",
  toDriver: (ms) => new Date(ms).toISOString(),
  fromDriver: (text) => new Date(text).getTime(),
});

export const bytes = customType<{ data: Uint8Array }>({ dataType: () => "bytea" });

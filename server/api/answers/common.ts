import { z } from "zod";
import type { ActorRef, AgentSettings, Budget, Json } from "@/sdk/src/protocol";

/** Plain assignability overlooks an optional field that only one side has. */
type Filled<Type> = Json extends Type
  ? Type
  : Type extends object
    ? { [Key in keyof Type]-?: Filled<Type[Key]> }
    : Type;

type Same<A, B> = [A, B, Filled<A>, Filled<B>] extends [B, A, Filled<B>, Filled<A>] ? true : false;

/**
 * `describes<Type>()(schema)` compiles only while the two have the same fields, so the OpenAPI document cannot drift
 * from the types. These schemas only describe: no answer is parsed at run time.
 */
export function describes<Type>() {
  return <Schema extends z.ZodType>(
    schema: Schema & (Same<z.output<Schema>, Type> extends true ? unknown : "the schema and its type differ"),
  ): Schema => schema;
}

/** A set of codes that may grow. Listing them would make generated clients fail on a new one. */
export function openCode<Code extends string>(description: string): z.ZodType<Code> {
  return z.string().describe(`${description}. More may be added.`) as z.ZodType as z.ZodType<Code>;
}

export const uuid = z.string().meta({ format: "uuid" });
export const time = z.string().meta({ format: "date-time" });
export const count = z.int().min(0);
export const ms = z.number();
export const labels = z.record(z.string(), z.string());

export const value = z.unknown().describe("Any value, in the JSON form of the stored encoding");
export const json = value as z.ZodType<Json>;

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export const actor = describes<ActorRef>()(
  z.object({ kind: z.enum(["user", "token", "system"]), id: z.string(), name: z.string() }).meta({ id: "Actor" }),
);

export const budget = describes<Budget>()(
  z.object({ signalMs: ms, drainMs: ms, checkpointMs: ms }).meta({ id: "Budget" }),
);

export const agentSettings = describes<AgentSettings>()(
  z.object({ budget, overrun: z.enum(["wait", "abort"]), gapWarnMs: ms, resumeTimeoutMs: ms }),
);

export const operationKind = z.enum(["call", "effect", "sleep", "receive", "spawn", "join", "lease", "release"]);

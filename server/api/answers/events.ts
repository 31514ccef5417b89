import { z } from "zod";
import type { EventType } from "@/lib/domain/engine/model/events";
import { actor, count, openCode, time, uuid } from "./common";

export const event = z
  .object({
    id: count,
    type: openCode<EventType>("Such as run.started, pause.stopped or hold.released"),
    at: time,
    runId: uuid.nullable(),
    holdId: uuid.nullable(),
    actor: actor.nullable(),
    data: z.looseObject({}).describe("Depends on the type. Never a state or a result") as z.ZodType<object>,
  })
  .meta({ id: "Event" });

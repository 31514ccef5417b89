import { z } from "zod";
import type { AlertKind } from "@/lib/domain/alerts/kinds";
import { type AlertView, type DeliveryView, type DestinationView, destinationKinds } from "@/lib/domain/alerts/records";
import { actor, count, describes, ms, openCode, time, uuid } from "./common";

export const alert = describes<AlertView>()(
  z
    .object({
      id: uuid,
      kind: openCode<AlertView["kind"]>("What went wrong"),
      title: z.string(),
      message: z.string(),
      count,
      agents: z.array(z.string()),
      runIds: z.array(uuid),
      holdIds: z.array(uuid),
      url: z.string(),
      createdAt: time,
    })
    .meta({ id: "Alert" }),
);

export const destination = describes<DestinationView>()(
  z
    .object({
      id: uuid,
      name: z.string(),
      kind: z.enum(destinationKinds),
      host: z.string(),
      alertKinds: z.array(openCode<AlertKind>("A kind of alert")).nullable(),
      createdAt: time,
      createdBy: actor,
    })
    .meta({ id: "AlertDestination" }),
);

export const addedDestination = z.object({ ...destination.shape, secret: z.string().nullable() });

export const delivery = describes<DeliveryView>()(
  z
    .object({
      id: uuid,
      alertId: uuid.nullable(),
      title: z.string(),
      destinationId: uuid,
      destinationName: z.string(),
      status: z.enum(["pending", "delivered", "failed"]),
      attempts: z.array(
        z.object({ at: time, durationMs: ms, httpStatus: z.int().nullable(), error: z.string().nullable() }),
      ),
      nextAttemptAt: time.nullable(),
      createdAt: time,
    })
    .meta({ id: "AlertDelivery" }),
);

export const alertHolds = z.object({ holdIds: z.array(uuid), ignored: z.array(z.string()) });

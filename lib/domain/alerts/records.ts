import type { ActorRef } from "@/sdk/src/protocol";
import type { AlertKind } from "./kinds";

/** One thing that went wrong. Many make one alert. */
export interface Occurrence {
  kind: AlertKind;
  message: string;
  agent: string | null;
  runId: string | null;
  holdId: string | null;
  /** The dashboard's page about it, if that is not its hold's or its run's. */
  path?: string;
}

export interface AlertRecord {
  id: string;
  kind: AlertKind;
  /** These two are its first occurrence's. */
  message: string;
  path: string;
  count: number;
  /** The first few of each. */
  agents: string[];
  runIds: string[];
  holdIds: string[];
  createdAt: number;
  lastAt: number;
  /** Null while it still gathers occurrences. */
  raisedAt: number | null;
}

export interface AlertView extends Pick<AlertRecord, "id" | "message" | "count" | "agents" | "runIds" | "holdIds"> {
  kind: AlertKind | "test";
  title: string;
  url: string;
  createdAt: string;
}

export const destinationKinds = ["webhook", "slack"] as const;
export type DestinationKind = (typeof destinationKinds)[number];

export interface DestinationView {
  id: string;
  name: string;
  kind: DestinationKind;
  /** The rest of the URL may be a secret, and is never shown. */
  host: string;
  /** Null: every kind, also those of later versions. */
  alertKinds: AlertKind[] | null;
  createdAt: string;
  createdBy: ActorRef;
}

export type DeliveryStatus = "pending" | "delivered" | "failed";

export interface Attempt {
  at: string;
  durationMs: number;
  /** Null if there was no answer. */
  httpStatus: number | null;
  error: string | null;
}

export interface DeliveryView {
  id: string;
  /** Null for a test. */
  alertId: string | null;
  title: string;
  destinationId: string;
  destinationName: string;
  status: DeliveryStatus;
  attempts: Attempt[];
  nextAttemptAt: string | null;
  createdAt: string;
}

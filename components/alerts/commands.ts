import type { Command } from "@/lib/client/shared/command";
import type { DeliveryView, DestinationView } from "@/lib/domain/alerts/records";

export interface DestinationFields extends Pick<DestinationView, "name" | "kind" | "alertKinds"> {
  /** Set for a change, in which an empty URL keeps the old one. */
  id: string | undefined;
  url: string;
}

export const saveDestination: Command<DestinationFields, DestinationView & { secret?: string | null }> = {
  request: ({ id, kind, url, ...rest }) =>
    id
      ? { path: `/alert-destinations/${id}`, method: "PATCH", body: { ...rest, url: url || undefined } }
      : { path: "/alert-destinations", body: { ...rest, kind, url } },
};

export const removeDestination: Command<{ id: string }, DestinationView> = {
  request: ({ id }) => ({ path: `/alert-destinations/${id}`, method: "DELETE" }),
};

export const testDestination: Command<{ id: string }, DeliveryView> = {
  request: ({ id }) => ({ path: `/alert-destinations/${id}/test`, body: {} }),
};

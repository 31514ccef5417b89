import { may, type Permission } from "@/lib/domain/shared/actors";
import type { Caller } from "./context";
import { ServiceError } from "./errors";

const deeds: Record<Permission, string> = {
  read: "read runs and holds",
  readPayloads: "open states and results",
  operate: "give commands",
  administer: "change settings",
  work: "connect as a worker",
};

export function authorise({ actor }: Caller, permission: Permission): void {
  if (!may(actor.role, permission)) {
    throw new ServiceError(
      "forbidden",
      `The ${actor.role} role may not ${deeds[permission]}. Ask an admin for access.`,
    );
  }
}

import type { ActorRef } from "@/sdk/src/protocol";

export const roles = ["viewer", "operator", "admin", "worker"] as const;
export type Role = (typeof roles)[number];

export type Permission = "read" | "readPayloads" | "operate" | "administer" | "work";

export type { ActorRef };

export interface Actor extends ActorRef {
  role: Role;
}

export const systemActor: Actor = { kind: "system", id: "system", name: "Pausepoint", role: "admin" };

const permissionsOf: Record<Role, readonly Permission[]> = {
  viewer: ["read"],
  operator: ["read", "readPayloads", "operate"],
  admin: ["read", "readPayloads", "operate", "administer", "work"],
  worker: ["work"],
};

export function may(role: Role, permission: Permission): boolean {
  return permissionsOf[role].includes(permission);
}

export function refOf({ kind, id, name }: ActorRef): ActorRef {
  return { kind, id, name };
}

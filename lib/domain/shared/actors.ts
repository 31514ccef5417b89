import { EVERY_AGENT, type Role } from "@/lib/contract/shared/codes";
import type { ActorRef } from "@/sdk/src/protocol";

export type Permission = "read" | "readPayloads" | "operate" | "administer" | "work";

export type { ActorRef };

export interface Actor extends ActorRef {
  role: Role;
  /** For a worker's token, the agents that it may work for. */
  agents?: readonly string[] | null;
}

export const systemActor: Actor = { kind: "system", id: "system", name: "Pausepoint", role: "admin" };

/** Whoever runs `pausepoint` with the database's own credentials. */
export const commandLineActor: Actor = { kind: "system", id: "command-line", name: "Command line", role: "admin" };

const permissionsOf: Record<Role, readonly Permission[]> = {
  viewer: ["read"],
  operator: ["read", "readPayloads", "operate"],
  admin: ["read", "readPayloads", "operate", "administer", "work"],
  worker: ["work"],
};

export function may(role: Role, permission: Permission): boolean {
  return permissionsOf[role].includes(permission);
}

export function mayWorkFor({ role, agents }: Actor, agent: string): boolean {
  if (role !== "worker") return may(role, "work");
  return agents?.some((name) => name === agent || name === EVERY_AGENT) ?? false;
}

export function refOf({ kind, id, name }: ActorRef): ActorRef {
  return { kind, id, name };
}

/** Where a hold or a kill came from, if neither a drill nor an alert gave the command. */
export function sourceOf({ kind }: Pick<ActorRef, "kind">): "operator" | "api" {
  return kind === "user" ? "operator" : "api";
}

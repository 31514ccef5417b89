"use client";

import { createContext, type ReactNode, use } from "react";
import { type Actor, may, type Permission } from "@/lib/domain/shared/actors";

const ViewerContext = createContext<Actor | null>(null);

export function ViewerProvider({ viewer, children }: { viewer: Actor; children: ReactNode }) {
  return <ViewerContext value={viewer}>{children}</ViewerContext>;
}

export function useViewer(): Actor {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("This component belongs inside the dashboard's layout.");
  return viewer;
}

/** Undefined on the pages where nobody is signed in. */
export function useViewerId(): string | undefined {
  return use(ViewerContext)?.id;
}

/** Why the viewer may not do this, for a button's `disabledReason`; undefined if they may. */
export function useDenial(permission: Permission): string | undefined {
  const { role } = useViewer();
  return may(role, permission) ? undefined : `The ${role} role cannot do this. Ask an admin for access.`;
}

"use client";

import { type DehydratedState, HydrationBoundary } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useHydrated, useNow } from "./provider";

const freshMs = 3000;

/** Back and Forward bring a page's first answers again, however old. They must not pass for the present. */
export function Seeds({ state, readAt, children }: { state: DehydratedState; readAt: number; children: ReactNode }) {
  const isFresh = useNow(null) - readAt < freshMs;
  const hydrated = useHydrated();
  return <HydrationBoundary state={isFresh || !hydrated ? state : null}>{children}</HydrationBoundary>;
}

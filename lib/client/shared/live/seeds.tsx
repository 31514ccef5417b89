"use client";

import { type DehydratedState, HydrationBoundary } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useHydrated, useNow } from "./provider";

const freshMs = 3000;

/**
 * Gives the queries the answers that came with the page, unless they are old. Back and Forward restore those answers
 * however old they are, and they must not be shown as current.
 */
export function Seeds({ state, readAt, children }: { state: DehydratedState; readAt: number; children: ReactNode }) {
  const isFresh = useNow(null) - readAt < freshMs;
  const hydrated = useHydrated();
  return <HydrationBoundary state={isFresh || !hydrated ? state : null}>{children}</HydrationBoundary>;
}

"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useState, useSyncExternalStore } from "react";
import { createQueryClient, endHydration } from "@/lib/client/shared/query";
import { everyInterval } from "./every-interval";
import { beforeConnecting, type Freshness, Live } from "./live";

const LiveContext = createContext<{ live: Live; renderedAt: number } | null>(null);

function create(serverNow: number) {
  const client = createQueryClient();
  return { client, live: new Live(client, serverNow), renderedAt: serverNow };
}

let ofThisTab: ReturnType<typeof create> | undefined;

/** React may throw a first render away, so a tab makes one for good. Otherwise each attempt would leave a stream open. */
function connectThisTab(serverNow: number) {
  ofThisTab ??= create(serverNow);
  ofThisTab.live.connect();
  return ofThisTab;
}

export function LiveProvider({ serverNow, children }: { serverNow: number; children: ReactNode }) {
  const [value] = useState(() => (typeof window === "undefined" ? create(serverNow) : connectThisTab(serverNow)));
  const { client } = value;
  useEffect(() => endHydration(client), [client]);
  useEffect(() => value.live.start(), [value]);
  return (
    <QueryClientProvider client={client}>
      <LiveContext value={value}>{children}</LiveContext>
    </QueryClientProvider>
  );
}

function useLive() {
  const value = use(LiveContext);
  if (!value) throw new Error("This component belongs inside the dashboard's layout.");
  return value;
}

export function useRefresh(): () => void {
  return useLive().live.refresh;
}

export function useFreshness(): Freshness {
  const { live } = useLive();
  return useSyncExternalStore(
    live.subscribe,
    () => live.freshness,
    () => beforeConnecting,
  );
}

/** Whatever says "paused" must ask this first. */
export function useIsStale(): boolean {
  const { live } = useLive();
  return useSyncExternalStore(
    live.subscribe,
    () => live.freshness.state === "stale",
    () => false,
  );
}

/** The server's time, renewed every `everyMs`, or never if that is null. Use it in small components. */
export function useNow(everyMs: number | null = 1000): number {
  const { live, renderedAt } = useLive();
  const hydrated = useHydrated();
  const [, setTurn] = useState(0);
  useEffect(() => {
    if (everyMs === null) return;
    return everyInterval(everyMs, () => setTurn((turn) => turn + 1));
  }, [everyMs]);
  return hydrated ? live.clock.now() : renderedAt;
}

const noChanges = () => () => {};

/** False on the server and while hydrating, when the output must match the server's. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    noChanges,
    () => true,
    () => false,
  );
}

"use client";

import { useCallback, useSyncExternalStore } from "react";
import { callApi } from "@/lib/client/shared/api";
import type { Forecast } from "@/lib/contract/assurance/trust";
import type { Scope } from "@/sdk/src/protocol";

const REFRESH_MS = 2000;
/** Lets the rest of a list mount, so that it shares the request. */
const GATHER_MS = 50;
const SCOPES_A_REQUEST = 200;

/** By scope, as JSON. */
const watchers = new Map<string, Set<() => void>>();
const answers = new Map<string, Forecast | null | undefined>();
let timer: ReturnType<typeof setTimeout> | undefined;
let isAsking = false;

async function ask(keys: string[]): Promise<void> {
  const scopes = keys.map((key) => JSON.parse(key) as Scope);
  // Without an answer a forecast disappears, because an old one would look current.
  const answer = await callApi("forecastScopes", { scopes }).catch(() => undefined);
  keys.forEach((key, index) => {
    if (watchers.has(key)) answers.set(key, answer?.items[index]);
    for (const notify of watchers.get(key) ?? []) notify();
  });
}

async function refresh(): Promise<void> {
  isAsking = true;
  const keys = document.hidden ? [] : [...watchers.keys()];
  for (let from = 0; from < keys.length; from += SCOPES_A_REQUEST) await ask(keys.slice(from, from + SCOPES_A_REQUEST));
  isAsking = false;
  if (watchers.size > 0) refreshIn(REFRESH_MS);
}

function refreshIn(ms: number): void {
  clearTimeout(timer);
  if (!isAsking) timer = setTimeout(refresh, ms);
}

function watch(key: string, notify: () => void): () => void {
  if (!watchers.has(key)) refreshIn(GATHER_MS);
  const own = watchers.get(key) ?? new Set();
  watchers.set(key, own.add(notify));
  return () => {
    own.delete(notify);
    if (own.size > 0) return;
    watchers.delete(key);
    answers.delete(key);
  };
}

/** Null is "no data", and undefined "not known yet". All the forecasts on a page come from one request. */
export function useForecast(scope: Scope): Forecast | null | undefined {
  const key = JSON.stringify(scope);
  const subscribe = useCallback((notify: () => void) => watch(key, notify), [key]);
  return useSyncExternalStore(
    subscribe,
    () => answers.get(key),
    () => undefined,
  );
}

/**
 * The secrets that the server gives only once, and that are waiting to be copied. They are held here, in memory, and not
 * by the form that asked for them, because that form may be gone by the time that the answer comes.
 */
import type { ReactNode } from "react";

export interface Secret {
  title: string;
  /** What to do with it. */
  advice: ReactNode;
  label: string;
  text: string;
}

export interface WaitingSecret extends Secret {
  /** The button that gets the focus back. */
  opener: HTMLElement | null;
}

const waiting: WaitingSecret[] = [];
const listeners = new Set<() => void>();

export function firstWaitingSecret(): WaitingSecret | undefined {
  return waiting[0];
}

/** Shows it until the viewer says that they have copied it. */
export function showSecret(secret: Secret): void {
  waiting.push({ ...secret, opener: document.querySelector("[aria-haspopup=dialog][aria-expanded=true]") });
  for (const listener of listeners) listener();
}

export function dismissFirstSecret(): void {
  waiting.shift();
  for (const listener of listeners) listener();
}

export function subscribeToSecrets(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

import type { WakeTopic } from "@/lib/services/shared/context";

export interface Hub {
  /** Gives the function that unsubscribes. A listener must not throw. */
  subscribe(topic: WakeTopic, listener: () => void): () => void;
  wake(topics: readonly string[]): void;
}

export function createHub(): Hub {
  const listenersOf = new Map<string, Set<() => void>>();
  return {
    subscribe(topic, listener) {
      const listeners = listenersOf.get(topic) ?? new Set();
      listenersOf.set(topic, listeners.add(listener));
      return () => void listeners.delete(listener);
    },
    wake(topics) {
      for (const topic of topics) {
        // Deferred, so that a listener never runs inside its waker.
        for (const listener of listenersOf.get(topic) ?? []) queueMicrotask(listener);
      }
    },
  };
}

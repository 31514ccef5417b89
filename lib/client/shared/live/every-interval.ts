const intervals = new Map<number, { timer: ReturnType<typeof setInterval>; listeners: Set<() => void> }>();

/**
 * Calls `listener` every `ms` while the tab is visible. Listeners with the same interval share a timer, so that React
 * updates a hundred counters in one render.
 */
export function everyInterval(ms: number, listener: () => void): () => void {
  const listeners = intervals.get(ms)?.listeners ?? new Set();
  const callAll = () => {
    if (!document.hidden) for (const each of listeners) each();
  };
  const timer = intervals.get(ms)?.timer ?? setInterval(callAll, ms);
  intervals.set(ms, { timer, listeners });
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    intervals.delete(ms);
  };
}

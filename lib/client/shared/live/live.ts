import type { QueryClient } from "@tanstack/react-query";
import { Refresher } from "./refresher";
import { ServerClock } from "./server-clock";
import { joinSharedStream } from "./shared-stream";
import { steadyNow } from "./steady-now";

export interface Freshness {
  state: "connecting" | "live" | "delayed" | "stale";
  /** The age of the oldest answer on screen. Null until the page's scripts have started. */
  ageSeconds: number | null;
}

export const beforeConnecting: Freshness = { state: "connecting", ageSeconds: null };

/** The server ticks at least every 2 s, so this is the soonest that a silent break can be told from a quiet fleet. */
const delayedAfterMs = 3000;
const staleAfterMs = 5000;
const checkEveryMs = 250;
const pollEveryMs = 3000;

/** Keeps one tab's queries current, and knows when they are not. */
export class Live {
  readonly clock: ServerClock;
  freshness = beforeConnecting;
  private readonly refresher: Refresher;
  private readonly listeners = new Set<() => void>();
  private stream: "connecting" | "up" | "down" = "connecting";
  private heardAt = 0;
  private refreshedAt = 0;
  private isStarted = false;
  private leave: (() => void) | undefined;

  constructor(client: QueryClient, serverNow: number) {
    this.clock = new ServerClock(serverNow);
    this.refresher = new Refresher(client);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly refresh = (): void => {
    if (!this.isStarted) return;
    this.refreshedAt = steadyNow();
    this.refresher.refresh();
  };

  /**
   * Opens the stream, unless the tab is hidden. It may be called before `start`, so that the server answers while the
   * page is still hydrating.
   */
  connect(): void {
    if (!document.hidden) this.leave ??= this.join();
  }

  /**
   * Starts keeping the page current, and returns the function that stops. Call it once the page's queries have mounted.
   * A hidden tab holds no stream and fetches nothing.
   */
  start(): () => void {
    this.isStarted = true;
    const followVisibility = () => {
      if (document.hidden) return this.disconnect();
      this.connect();
      // A tick that came before the start has refreshed nothing. Otherwise the first tick will.
      if (this.stream === "up") this.refresh();
      this.check();
    };
    followVisibility();
    document.addEventListener("visibilitychange", followVisibility);
    return () => {
      document.removeEventListener("visibilitychange", followVisibility);
      this.disconnect();
      this.isStarted = false;
    };
  }

  private disconnect(): void {
    this.leave?.();
    this.leave = undefined;
  }

  private join(): () => void {
    this.stream = "connecting";
    this.heardAt = steadyNow();
    const leave = joinSharedStream({
      onTick: (serverNow) => {
        this.stream = "up";
        this.heardAt = steadyNow();
        this.clock.observe(serverNow);
        // Every tick refreshes the page, even when there has been no event: a deadline can pass, or a worker fall
        // silent, without one.
        this.refresh();
        this.check();
      },
      onDown: () => {
        this.stream = "down";
      },
    });
    const timer = setInterval(() => this.check(), checkEveryMs);
    return () => {
      clearInterval(timer);
      leave();
    };
  }

  private check(): void {
    if (!this.isStarted) return;
    const now = steadyNow();
    if (now - this.heardAt > staleAfterMs) this.stream = "down";
    // Behind a proxy that breaks streams, the page falls back to polling. It says that it is stale, but still updates.
    if (now - this.refreshedAt > pollEveryMs) this.refresh();

    const { ageMs, lateMs } = this.refresher.lag();
    const state = this.stateAt(lateMs);
    const ageSeconds = Math.floor(ageMs / 1000);
    if (state === this.freshness.state && ageSeconds === this.freshness.ageSeconds) return;
    this.freshness = { state, ageSeconds };
    for (const listener of this.listeners) listener();
  }

  private stateAt(lateMs: number): Freshness["state"] {
    if (this.stream === "down" || lateMs > staleAfterMs) return "stale";
    if (lateMs > delayedAfterMs) return "delayed";
    return this.stream === "up" ? "live" : "connecting";
  }
}

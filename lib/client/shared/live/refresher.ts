import type { Query, QueryClient } from "@tanstack/react-query";
import { ApiError, isInvalidInput } from "@/lib/client/shared/api";
import { steadyNow } from "./steady-now";

interface Progress {
  wanted: boolean;
  busy: boolean;
  /** When the last fetch that got an answer was sent, on the steady clock. */
  answeredAsOf: number;
}

const longestWaitMs = 1500;
const costlyWaitFactor = 8;

/** Whether the query has data on screen, either its own or a placeholder from another query. */
function showsAnAnswer({ state, observers }: Query): boolean {
  return state.data !== undefined || observers.some(({ options }) => options.placeholderData !== undefined);
}

/** A query whose filters are invalid would look as if it were loading each time that it was sent again. */
function mayChange({ meta, state }: Query): boolean {
  return !meta?.immutable && !(state.data === undefined && isInvalidInput(state.error));
}

/** Fetches again what is on screen. Each query has one request out at most, however many ticks come meanwhile. */
export class Refresher {
  private readonly progress = new WeakMap<Query, Progress>();
  /**
   * The answers that came with the page count as being as old as the page, because its scripts may have loaded late, or
   * its tab may have been opened in the background.
   */
  private isFirstScreen = true;

  constructor(private readonly client: QueryClient) {}

  refresh(): void {
    for (const query of this.onScreen()) {
      const progress = this.progressOf(query);
      progress.wanted = true;
      if (!progress.busy) void this.catchUp(query, progress);
    }
    this.isFirstScreen = false;
  }

  /** How old the oldest answer on screen is, and the most by which any is older than it is meant to be. */
  lag(): { ageMs: number; lateMs: number } {
    const now = steadyNow();
    let ageMs = 0;
    let lateMs = 0;
    for (const query of this.onScreen()) {
      const { answeredAsOf } = this.progressOf(query);
      if (!showsAnAnswer(query)) continue;
      ageMs = Math.max(ageMs, now - answeredAsOf);
      lateMs = Math.max(lateMs, now - answeredAsOf - (query.meta?.everyMs ?? 0));
    }
    return { ageMs, lateMs };
  }

  private onScreen(): Query[] {
    return this.client.getQueryCache().findAll({ type: "active", predicate: mayChange });
  }

  private progressOf(query: Query): Progress {
    const answeredAsOf = this.isFirstScreen ? 0 : steadyNow();
    const progress = this.progress.get(query) ?? { wanted: false, busy: false, answeredAsOf };
    this.progress.set(query, progress);
    return progress;
  }

  private async catchUp(query: Query, progress: Progress): Promise<void> {
    progress.busy = true;
    while (progress.wanted && query.isActive() && mayChange(query) && !document.hidden) {
      // A request that is already out may have been read before the change, so it is awaited and then repeated.
      const wasInFlight = query.state.fetchStatus === "fetching";
      progress.wanted = wasInFlight;
      const sentAt = steadyNow();
      const answered = await query.fetch().then(
        () => true,
        // A refusal counts as an answer only if the query has no data. Otherwise the earlier data stays on screen, and
        // must go on ageing.
        (error) => error instanceof ApiError && error.isRefusal && query.state.data === undefined,
      );
      if (wasInFlight) continue;
      if (answered) progress.answeredAsOf = sentAt;
      // A slow answer means that the server is busy, and it may have pauses to commit. So wait as long as the answer
      // took before asking again, or several times as long for an expensive query.
      const tookMs = steadyNow() - sentAt;
      const everyMs = query.meta?.everyMs ?? 0;
      const waitMs = Math.max(Math.min(tookMs * (everyMs > 0 ? costlyWaitFactor : 1), longestWaitMs), everyMs - tookMs);
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
    progress.busy = false;
  }
}

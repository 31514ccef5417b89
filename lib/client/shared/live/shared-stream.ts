import { randomId } from "@/lib/client/shared/random-id";
import { openTickStream, type TickListener } from "./tick-stream";

type Notice = { type: "resigned" | "down" } | { type: "leading"; tabId: string } | { type: "tick"; serverNow: number };

const beatMs = 1000;
const leaderSilenceMs = 3000;
const staggerMs = 100;

/**
 * Over HTTP/1.1 a browser has six connections to a host, and Pause needs one. So one tab leads: it holds the stream
 * and passes its ticks on. Web Locks are missing on plain http, so the tabs elect it themselves: a tab that hears no
 * leader leads, and of two leaders the one with the greater id yields. A tick carries no data, so a moment with two
 * leaders, or none, loses nothing. Returns the way to leave.
 */
export function joinSharedStream(listener: TickListener): () => void {
  const tabId = randomId();
  const channel = new BroadcastChannel("pausepoint-live");
  const post = (notice: Notice) => channel.postMessage(notice);
  const claim = () => post({ type: "leading", tabId });
  let stopLeading: (() => void) | undefined;
  let takeover: ReturnType<typeof setTimeout>;

  function lead() {
    const closeStream = openTickStream({
      onTick(serverNow) {
        post({ type: "tick", serverNow });
        listener.onTick(serverNow);
      },
      onDown() {
        post({ type: "down" });
        listener.onDown();
      },
    });
    // It leads even while its stream is broken: otherwise each tab would open a broken stream of its own.
    const beat = setInterval(claim, beatMs);
    claim();
    stopLeading = () => {
      closeStream();
      clearInterval(beat);
      stopLeading = undefined;
    };
  }

  function follow(patienceMs: number) {
    stopLeading?.();
    clearTimeout(takeover);
    takeover = setTimeout(lead, patienceMs + Math.random() * staggerMs);
  }

  channel.onmessage = ({ data: notice }: MessageEvent<Notice>) => {
    if (notice.type === "tick") listener.onTick(notice.serverNow);
    else if (notice.type === "down") listener.onDown();
    else if (!stopLeading) follow(notice.type === "resigned" ? 0 : leaderSilenceMs);
    else if (notice.type === "leading" && notice.tabId < tabId) follow(leaderSilenceMs);
    else claim();
  };

  // Most often it is the only tab in view, so it does not wait to hear of another.
  lead();

  return () => {
    clearTimeout(takeover);
    if (stopLeading) post({ type: "resigned" });
    stopLeading?.();
    channel.close();
  };
}

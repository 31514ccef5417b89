"use client";

import { clsx } from "clsx";
import { TriangleAlert } from "lucide-react";
import { useForecast } from "@/lib/client/forecasts";
import { formatAge, formatDuration, noData } from "@/lib/client/format";
import type { Forecast } from "@/lib/domain/trust/types";
import type { Scope } from "@/sdk/src/protocol";

function roughly(ms: number): string {
  return formatAge(ms < 59_500 ? Math.round(ms / 1000) * 1000 : Math.round(ms / 60_000) * 60_000);
}

function wordsFor(forecast: Forecast | null): { brief: string; sentence: string; detail: string } {
  if (!forecast) {
    const detail = "There is no forecast until the agent has finished a few effects, or has been paused.";
    return { brief: noData, sentence: `Forecast: ${noData}`, detail };
  }
  const { expectedMs, upperMs, budgetMs, overrun, beyondHistory } = forecast;
  const [brief, time] =
    expectedMs < 1000 ? ["< 1 s", "under 1 s"] : [`~${roughly(expectedMs)}`, `about ${roughly(expectedMs)}`];
  const usual = `A pause now should take ${time}`;
  const warning = `${overrun === "likely" ? "would" : "may"} miss the ${formatDuration(budgetMs)} budget`;
  const bound = upperMs > 0 ? `, and rarely over ${formatDuration(upperMs)}` : ": no worker has anything to stop";
  const guess = beyondHistory ? " An effect has already outlasted others of its kind, so this is a guess." : "";
  return {
    brief,
    sentence: overrun ? `A pause now (${brief}) ${warning}` : usual,
    detail: `${usual}${bound}.${overrun ? ` It ${warning}.` : ""}${guess}`,
  };
}

/** Its width is fixed, so that the button beside it never moves under a press. */
export function PauseForecast({ scope, brief }: { scope: Scope; brief: boolean }) {
  const forecast = useForecast(scope);
  const words = forecast === undefined ? undefined : wordsFor(forecast);
  return (
    <span
      role="note"
      aria-label={words?.detail}
      title={words?.detail}
      className={clsx(
        "inline-flex w-12 shrink-0 items-center justify-end gap-1 self-center text-right align-middle text-xs leading-tight",
        !brief && "xl:w-36",
        forecast?.overrun ? "font-medium text-warn" : "text-ink-faint",
      )}
    >
      {forecast?.overrun && <TriangleAlert aria-hidden className="size-3 shrink-0" />}
      <span className={clsx("whitespace-nowrap", !brief && "xl:hidden")}>{words?.brief}</span>
      {!brief && <span className="max-w-32 max-xl:hidden">{words?.sentence}</span>}
    </span>
  );
}

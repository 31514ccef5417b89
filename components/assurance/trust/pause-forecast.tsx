"use client";

import { clsx } from "clsx";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { PauseHintContext, type PauseHintProps } from "@/components/engine/controls/pause-button";
import { useForecast } from "@/lib/client/assurance/forecasts";
import type { Forecast } from "@/lib/contract/assurance/trust";
import { formatAge, formatDuration, noData } from "@/lib/domain/shared/format";

function roughly(ms: number): string {
  return formatAge(ms < 59_500 ? Math.round(ms / 1000) * 1000 : Math.round(ms / 60_000) * 60_000);
}

function wordsFor(forecast: Forecast | null): { brief: string; sentence: string; detail: string } {
  if (!forecast) {
    const detail = "There is no forecast until the agent has finished a few effects, or has been paused.";
    return { brief: "no forecast", sentence: `Forecast: ${noData}`, detail };
  }
  const { expectedMs, upperMs, budgetMs, overrun, beyondHistory } = forecast;
  const [brief, time] =
    expectedMs < 1000 ? ["< 1 s", "under 1 s"] : [`~${roughly(expectedMs)}`, `about ${roughly(expectedMs)}`];
  const usual = `A pause now should take ${time}`;
  const would = overrun === "likely" ? "would" : "may";
  const warning = `It ${would} overrun its budget of ${formatDuration(budgetMs)}`;
  const bound = upperMs > 0 ? `, and rarely over ${formatDuration(upperMs)}` : ", because there is nothing to wait for";
  const guess = beyondHistory
    ? " An effect has already taken longer than others of its kind did, so this is a guess."
    : "";
  return {
    brief,
    sentence: overrun ? `A pause (${brief}) ${would}\nmiss its budget` : `A pause now should\ntake ${time}`,
    detail: `${usual}${bound}.${overrun ? ` ${warning}.` : ""}${guess}`,
  };
}

/**
 * Its size is fixed, so that the button never moves under a press. A small button has it `below`. A screen reader gets
 * it as the button's description, by `id`, and so does not hear it in every row that it passes.
 */
function PauseForecast({ id, scope, below }: PauseHintProps) {
  const forecast = useForecast(scope);
  const words = forecast === undefined ? undefined : wordsFor(forecast);
  return (
    <span
      aria-hidden
      title={words?.detail}
      className={clsx(
        "flex shrink-0 items-center gap-x-1 text-xs leading-tight",
        below ? "h-4 w-0 justify-center" : "w-12 flex-wrap justify-end text-right sm:w-14 xl:w-37 xl:flex-nowrap",
        forecast?.overrun ? "font-medium text-warn" : "text-ink-faint",
      )}
    >
      {forecast?.overrun && <TriangleAlert aria-hidden className="size-3 shrink-0" />}
      <span className={below ? "whitespace-nowrap" : "xl:hidden"}>
        {below && forecast && "takes "}
        {words?.brief}
      </span>
      {!below && <span className="whitespace-pre max-xl:hidden">{words?.sentence}</span>}
      <span id={id} hidden>
        {words?.detail}
      </span>
    </span>
  );
}

export function ForecastsBesidePauseButtons({ children }: { children: ReactNode }) {
  return <PauseHintContext value={PauseForecast}>{children}</PauseHintContext>;
}

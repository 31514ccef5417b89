import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Card } from "@/components/shared/ui/section";
import type { TrustFigures } from "@/lib/contract/assurance/trust";
import { formatCount, formatDuration, noData, plural } from "@/lib/domain/shared/format";

/** Formats a percentage. It shows 100% or 0% only when that is exact. */
function formatShare(part: number, whole: number): string {
  if (whole === 0) return noData;
  const percent = Math.floor((part / whole) * 1000) / 10;
  return part > 0 && percent === 0 ? "< 0.1%" : `${percent}%`;
}

function Figure({ label, part, whole, children }: { label: string; part: number; whole: number; children: ReactNode }) {
  return (
    <Card className="px-4 py-3">
      <dt className="text-ink-faint text-xs">{label}</dt>
      <dd className={whole === 0 ? "text-ink-faint text-xl" : "font-semibold text-xl tracking-tight"}>
        {formatShare(part, whole)}
      </dd>
      <dd className="text-ink-soft text-xs">{children}</dd>
    </Card>
  );
}

export function Figures({ figures, attachedOnly }: { figures: TrustFigures; attachedOnly?: boolean }) {
  const { resumes, handovers, stops, forecasts } = figures;
  const of = (part: number, whole: number, noun: string) => `${formatCount(part)} of ${plural(whole, noun)}`;
  return (
    <dl className={clsx("grid grid-cols-2 gap-3", !attachedOnly && "lg:grid-cols-4")}>
      {!attachedOnly && (
        <>
          <Figure label="Clean resumes" part={resumes.succeeded} whole={resumes.total}>
            {resumes.total > 0
              ? `${of(resumes.succeeded, resumes.total, "resume")} in 35 days`
              : "No resume in 35 days"}
          </Figure>
          <Figure label="Clean deploy handovers" part={handovers.succeeded} whole={handovers.total}>
            {handovers.total > 0
              ? `${of(handovers.succeeded, handovers.total, "handover")} in 35 days`
              : "No handover in 35 days"}
          </Figure>
        </>
      )}
      <Figure label="Stops that were kills" part={stops.kills} whole={stops.total}>
        {stops.total > 0
          ? `${of(stops.kills, stops.total, "stop")}, not counting drills`
          : "No stop in 35 days, not counting drills"}
        {stops.kills > 0 &&
          `. ${of(stops.killsAfterAbandonedPause, stops.kills, "kill")} came while the run was still pausing`}
      </Figure>
      <Figure label="Pauses within their forecast" part={forecasts.covered} whole={forecasts.total}>
        {forecasts.total > 0
          ? `${of(forecasts.covered, forecasts.total, "pause")}. A typical forecast allowed ${formatDuration(forecasts.medianBoundMs)}, and its estimate was off by ${formatDuration(forecasts.medianErrorMs)}`
          : "No pause has had a forecast yet"}
      </Figure>
    </dl>
  );
}

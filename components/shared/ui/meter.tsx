import { clsx } from "clsx";
import { type Tone, toneSolid } from "./tone";

interface MeterProps {
  parts: { tone: Tone; value: number }[];
  total: number;
  className?: string;
}

/** Shares of a whole, as a thin bar. It only illustrates: give the figures in words beside it. */
export function Meter({ parts, total, className }: MeterProps) {
  return (
    <span aria-hidden className={clsx("flex h-1 shrink-0 overflow-hidden rounded-full bg-ink/10", className)}>
      {parts.map(({ tone, value }) => (
        <span
          key={tone}
          className={toneSolid[tone]}
          style={{ width: `${total > 0 ? Math.min(100, Math.max(0, (value / total) * 100)) : 0}%` }}
        />
      ))}
    </span>
  );
}

import { clsx } from "clsx";
import type { Tone } from "@/components/shared/ui/tone";
import { barFill, markColour, type Shape } from "./look";

export interface LegendItem {
  label: string;
  tone?: Tone;
  shape?: Shape | "dot" | "diamond" | "tick";
}

const swatches = {
  area: "h-2.5 w-4 border-current border-t-2 bg-current/15",
  line: "w-4 border-current border-t-2",
  dashed: "w-4 border-current border-t-2 border-dashed",
  dot: "size-1.5 rounded-full bg-current",
  diamond: "size-1.5 rotate-45 bg-current",
  tick: "h-3 w-0.5 bg-current",
};

export function Legend({ items }: { items: LegendItem[] }) {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-3 gap-y-1 text-ink-faint text-xs">
      {items.map(({ label, tone = "neutral", shape = "bar" }) => (
        <li key={label} className="flex items-center gap-1.5">
          <span
            className={clsx(
              markColour[tone],
              shape === "bar" ? ["size-2.5 rounded-xs", barFill[tone]] : swatches[shape],
            )}
          />
          {label}
        </li>
      ))}
    </ul>
  );
}

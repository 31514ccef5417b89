import { clsx } from "clsx";
import type { Tone } from "@/components/shared/ui/tone";
import { barFill, markColour } from "./look";

export interface LegendItem {
  label: string;
  tone?: Tone;
  shape?: "bar" | "line" | "dashed";
}

const lines = { line: "w-4 border-current border-t-2", dashed: "w-4 border-current border-t-2 border-dashed" };

export function Legend({ items }: { items: LegendItem[] }) {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-3 gap-y-1 text-ink-faint text-xs">
      {items.map(({ label, tone = "neutral", shape = "bar" }) => (
        <li key={label} className="flex items-center gap-1.5">
          <span
            className={clsx(markColour[tone], shape === "bar" ? ["size-2.5 rounded-xs", barFill[tone]] : lines[shape])}
          />
          {label}
        </li>
      ))}
    </ul>
  );
}

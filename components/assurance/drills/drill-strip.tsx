"use client";

import { clsx } from "clsx";
import { Link } from "@/components/shared/ui/link";
import { useTimeFormat } from "@/components/shared/ui/time";
import { toneSoft, toneText } from "@/components/shared/ui/tone";
import { drillTitle } from "@/lib/client/assurance/drill-words";
import type { DrillMark } from "@/lib/contract/assurance/trust";
import { drillLooks } from "./shared/drill-badge";

/** A row of drills, oldest first. Each shows its result by an icon as well as a colour, and links to its page. */
export function DrillStrip({ drills, dated }: { drills: DrillMark[]; dated?: boolean }) {
  const format = useTimeFormat();
  if (drills.length === 0) return <span className="text-ink-faint">No drills yet</span>;
  const dayOf = ({ createdAt }: DrillMark) => (dated ? format(createdAt, "date") : "");
  return (
    <div className="flex flex-wrap gap-x-4 gap-y-2">
      {[...new Set(drills.map(dayOf))].map((day) => (
        <div key={day}>
          <ol className="flex flex-wrap gap-0.5">
            {drills
              .filter((drill) => dayOf(drill) === day)
              .map(({ id, agent, kind, status, createdAt }) => {
                const { label, tone, Icon } = drillLooks[status];
                const name = `${label}: ${drillTitle(kind, agent)}, ${format(createdAt)}`;
                return (
                  <li key={id}>
                    <Link
                      href={`/drills/${id}`}
                      aria-label={name}
                      title={name}
                      className={clsx(
                        "flex size-6 items-center justify-center rounded hover:outline",
                        toneSoft[tone],
                        toneText[tone],
                      )}
                    >
                      <Icon aria-hidden className="size-3.5" />
                    </Link>
                  </li>
                );
              })}
          </ol>
          {day && <p className="mt-1 text-ink-faint text-xs">{day}</p>}
        </div>
      ))}
    </div>
  );
}

import { clsx } from "clsx";
import { useState } from "react";
import { markOf } from "@/components/engine/run/shared/marks";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { toneColour } from "@/components/shared/timeline/look";
import { Duration, Time } from "@/components/shared/ui/time";
import type { Activity } from "@/lib/contract/engine/timeline";

/** Activities as rows that open in the inspector. No row comes or goes while the pointer or the focus is on the list. */
export function ActivityList({ label, activities }: { label: string; activities: readonly Activity[] }) {
  const { inspect } = useSelection();
  const [frozen, setFrozen] = useState<readonly Activity[] | null>(null);
  const freeze = () => setFrozen(frozen ?? activities);
  const thaw = () => setFrozen(null);
  return (
    <ul
      aria-label={label}
      className="-mx-2"
      onPointerEnter={freeze}
      onPointerLeave={thaw}
      onFocus={freeze}
      onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || thaw()}
    >
      {(frozen ?? activities).map((activity) => {
        // A row that is kept may have left the list since, and it is then not known whether it still goes on.
        const current = activities.find(({ id }) => id === activity.id);
        const { name, tone, start, end } = markOf(current ?? activity);
        return (
          <li key={activity.id}>
            <button
              type="button"
              onClick={() => inspect(activity.id)}
              className="flex min-h-7 w-full items-center gap-2.5 rounded px-2 text-left hover:bg-muted pointer-coarse:min-h-9"
            >
              <span className="text-ink-faint text-xs">
                <Time at={start} style="time" />
              </span>{" "}
              <span className={clsx("size-1.5 shrink-0 rounded-full bg-current", toneColour[tone])} />
              <span className="min-w-0 flex-1 truncate">{name}</span>{" "}
              <span className="shrink-0 text-ink-faint text-xs">
                {end === null ? current && "ongoing" : end > start && <Duration ms={end - start} />}
              </span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

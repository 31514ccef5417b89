import { clsx } from "clsx";
import { ValueView } from "@/components/engine/status/value-view";
import type { Difference } from "@/lib/contract/engine/run-parts";
import { formatPath } from "@/lib/domain/engine/values/shown";
import { plural } from "@/lib/domain/shared/format";
import type { Json } from "@/sdk/src/protocol";

export function DifferenceList({ label, difference: { changes, total } }: { label: string; difference: Difference }) {
  return (
    <div className="min-w-0">
      <h3 className="mb-1 text-ink-faint text-xs">{label}</h3>
      {total === 0 ? (
        <p className="text-ink-soft">Nothing changed. Secret fields are not compared.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <ul aria-label={label} tabIndex={0} className="max-h-96 divide-y overflow-y-auto rounded-md border">
          {changes.map((change) => (
            <li key={`${change.type} ${JSON.stringify(change.path)}`}>
              <p className="wrap-anywhere px-3 py-1 font-mono text-xs">{formatPath("state", change.path)}</p>
              {change.type !== "added" && <Side side="before" value={change.before} />}
              {change.type !== "removed" && <Side side="after" value={change.after} />}
            </li>
          ))}
          {total > changes.length && (
            <li className="px-3 py-1 text-ink-faint">and {plural(total - changes.length, "more change")}</li>
          )}
        </ul>
      )}
    </div>
  );
}

function Side({ side, value }: { side: "before" | "after"; value: Json }) {
  return (
    <div className={clsx("flex gap-2 px-3 py-0.5", side === "before" ? "bg-bad-soft" : "bg-good-soft")}>
      <span aria-hidden className={clsx("font-mono text-xs leading-5", side === "before" ? "text-bad" : "text-good")}>
        {side === "before" ? "−" : "+"}
      </span>
      <span className="sr-only">{side === "before" ? " was " : " is "}</span>
      <ValueView value={value} openDepth={1} />
    </div>
  );
}

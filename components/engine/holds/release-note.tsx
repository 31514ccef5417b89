import { Time } from "@/components/shared/ui/time";
import type { Hold } from "@/sdk/src/protocol";

/** Who released the hold and why. While it stands, why some of its runs have been let go. */
export function ReleaseNote({ hold }: { hold: Hold }) {
  const { releasedAt, releasedBy, releaseReason, runsPerSecond } = hold;
  if (releasedAt === null && releaseReason === null) return null;
  const standing = runsPerSecond === null ? "Why runs were released" : "Why it is resuming";
  return (
    <div className="wrap-anywhere min-w-0">
      <h2 className="font-medium">{releasedBy ? `Released by ${releasedBy.name}` : standing}</h2>
      <p className="mt-1 text-ink-soft">{releaseReason ?? "No reason given."}</p>
      {releasedAt && (
        <p className="text-ink-faint text-xs">
          <Time at={releasedAt} />
        </p>
      )}
    </div>
  );
}

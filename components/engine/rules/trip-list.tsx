import { runName } from "@/components/engine/status/run-link";
import { TextLink } from "@/components/shared/ui/link";
import { Time } from "@/components/shared/ui/time";
import { rulePath } from "@/lib/domain/engine/rules/paths";
import { describeOutcome } from "@/lib/domain/engine/rules/trip-words";
import { nameOfTripsRule } from "@/lib/domain/engine/rules/warnings";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import type { Trip } from "@/sdk/src/protocol";

export function TripList({ trips, hideRun }: { trips: Trip[]; hideRun?: boolean }) {
  return (
    <ul className="divide-y">
      {trips.map((trip) => (
        <li key={trip.id} className="wrap-anywhere flex flex-wrap justify-between gap-x-4 gap-y-1 px-4 py-2">
          <div className="min-w-0 flex-1 basis-72">
            <p>
              <TextLink href={rulePath(trip.ruleId)} className="font-medium">
                {nameOfTripsRule(trip)}
              </TextLink>
              {!hideRun && (
                <>
                  {" · "}
                  <TextLink href={`/runs/${trip.runId}`}>{runName({ id: trip.runId, agent: trip.agent })}</TextLink>
                </>
              )}
              <span className="text-ink-soft">
                {" · "}
                <Time at={trip.createdAt} />
              </span>
            </p>
            <p className="text-ink-soft">{describeTrip(trip)}</p>
          </div>
          <p className="text-ink-soft">
            {trip.holdId ? (
              <TextLink href={`/holds/${trip.holdId}`}>{describeOutcome(trip)}</TextLink>
            ) : (
              describeOutcome(trip)
            )}
          </p>
        </li>
      ))}
    </ul>
  );
}

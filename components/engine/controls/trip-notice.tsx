"use client";

import { useQuery } from "@tanstack/react-query";
import { runName } from "@/components/engine/status/run-link";
import { ButtonLink, TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { trippedRunQuery, tripsQuery } from "@/lib/client/engine/rule-queries";
import { rulePath } from "@/lib/domain/engine/rules/paths";
import { describeOutcome, explainResumption, isShared, remediesOf } from "@/lib/domain/engine/rules/trip-words";
import { nameOfTripsRule } from "@/lib/domain/engine/rules/warnings";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { describeInBrief } from "@/lib/domain/engine/usage/words";
import type { Hold, Trip } from "@/sdk/src/protocol";
import { ResumeTripButton } from "./resume-trip-button";

interface TripNoticeProps {
  hold: Pick<Hold, "id" | "source"> & Partial<Pick<Hold, "releasedAt">>;
  /** For a dialog whose own button resumes once. It is called when the hold has been released in another way. */
  closeDialog?: (() => void) | undefined;
}

/** For a rule's hold: the rule, its evidence, and the ways to resume. For any other hold it shows nothing. */
export function TripNotice({ hold, closeDialog }: TripNoticeProps) {
  const trip = useQuery({ ...tripsQuery({ holdId: hold.id }), enabled: hold.source === "rule" }).data?.items[0];
  if (!trip) return null;
  if (!hold.releasedAt && !trip.resumed) return <StandingTrip trip={trip} closeDialog={closeDialog} />;
  return (
    <Notice title={<Title trip={trip} />}>
      {describeTrip(trip)} {trip.resumed && `${describeOutcome(trip)}.`}
    </Notice>
  );
}

function Title({ trip }: { trip: Trip }) {
  return (
    <>
      The rule <TextLink href={rulePath(trip.ruleId)}>{nameOfTripsRule(trip)}</TextLink> tripped
    </>
  );
}

function StandingTrip({ trip, closeDialog }: { trip: Trip; closeDialog: (() => void) | undefined }) {
  const run = useQuery(trippedRunQuery(trip.runId)).data;
  const remedies = remediesOf(trip);
  const resumptions = closeDialog ? remedies : (["once", ...remedies] as const);
  return (
    <Notice
      tone="warn"
      title={<Title trip={trip} />}
      actions={
        <>
          {resumptions.map((resumption) => (
            <ResumeTripButton key={resumption} trip={trip} resumption={resumption} onDone={closeDialog} />
          ))}
          {isShared(trip) && trip.ruleNow && (
            <ButtonLink size="sm" href={rulePath(trip.ruleId)}>
              Change the shared limit
            </ButtonLink>
          )}
        </>
      }
    >
      <p>{describeTrip(trip)}</p>
      {run?.usage && !run.isUsagePartial && (
        <p>
          {runName(run)} has used {describeInBrief(run.usage)}.
        </p>
      )}
      <p>
        {closeDialog ? "Resuming here changes no limit." : <span className="font-medium">Resume once:</span>}{" "}
        {explainResumption(trip, "once")}
      </p>
    </Notice>
  );
}

import { ButtonLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Section } from "@/components/shared/ui/section";
import type { Storage } from "@/lib/contract/upkeep/storage";
import { describeHeldBack, describeTrimming } from "@/lib/domain/upkeep/storage-words";
import { TrimmingButton } from "./trimming-button";

export function TrimmingSection({ storage: { trimming, heldBackBy } }: { storage: Storage }) {
  const heldBack = describeHeldBack(heldBackBy);
  return (
    <Section title="Trimming" actions={<TrimmingButton trimming={trimming} />}>
      <div className="flex flex-col gap-3">
        {trimming.trimsAfterHours === null ? (
          <Notice tone="warn" title={describeTrimming(trimming)} />
        ) : (
          <p className="font-medium">{describeTrimming(trimming)}</p>
        )}
        <p className="max-w-3xl text-ink-soft">
          Trimming deletes the older checkpoints, calls, effects, messages, events and finished children of unfinished
          runs. It keeps whatever a resume, an unsettled effect, an open review or the trust record needs.
        </p>
        {heldBack && (
          <Notice
            tone="warn"
            title={heldBack}
            actions={
              <>
                {heldBackBy.standingHolds > 0 && <ButtonLink href="/holds">Holds</ButtonLink>}
                {heldBackBy.holdsUnderReview > 0 && <ButtonLink href="/history">History</ButtonLink>}
                {heldBackBy.failedResumes > 0 && <ButtonLink href="/trust">Trust</ButtonLink>}
              </>
            }
          >
            They keep all their history since it began, until the hold is released, the review is closed or the failed
            resume is resolved.
          </Notice>
        )}
      </div>
    </Section>
  );
}

"use client";

import { useQuery } from "@tanstack/react-query";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { Notice } from "@/components/shared/ui/notice";
import { effectNamesQuery } from "@/lib/client/engine/queries";
import { useIsStale, useNow } from "@/lib/client/shared/live/provider";
import { warnOfUnseenEffect } from "@/lib/domain/engine/views/hold-words";
import { explainEmptyHold, warnOfCutRamp, waysOfHold } from "@/lib/domain/engine/ways/hold-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import type { Hold } from "@/sdk/src/protocol";
import { ReleaseButton } from "./release-button";

export function HoldControls({ hold }: { hold: Hold }) {
  const { pauseAgain, release } = waysOfHold(hold);
  return (
    <>
      {isOffered(pauseAgain) && <PauseButton scope={hold.scope}>Pause again</PauseButton>}
      {isOffered(release) && <ReleaseButton hold={hold} />}
    </>
  );
}

/** What will become of the hold if nobody acts, where an operator would not expect it. */
export function HoldOutlook({ hold }: { hold: Hold }) {
  const cutRamp = warnOfCutRamp(hold, hold.runsPerSecond, useNow());
  const whyEmpty = explainEmptyHold(hold);
  const seen = useQuery({ ...effectNamesQuery, enabled: "effect" in hold.scope }).data?.items;
  const unseen = seen && warnOfUnseenEffect(hold, seen);
  if (useIsStale()) return null;
  if (unseen) return <Notice tone="warn" title={unseen} />;
  if (!cutRamp) return whyEmpty ? <Notice title={whyEmpty} /> : null;
  return (
    <Notice tone="warn" title={cutRamp}>
      To let the ramp finish, set “Resume by itself” to Never.
    </Notice>
  );
}

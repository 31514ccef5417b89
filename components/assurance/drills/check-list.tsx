import { clsx } from "clsx";
import { CircleCheck, CircleDashed, CircleHelp, CircleMinus, CircleX, type LucideIcon } from "lucide-react";
import { TextLink } from "@/components/shared/ui/link";
import { Meter } from "@/components/shared/ui/meter";
import { type Tone, toneText } from "@/components/shared/ui/tone";
import type { DrillCheck } from "@/lib/contract/assurance/drills";
import { shortId } from "@/lib/domain/shared/format";

const looks: Record<DrillCheck["status"], { label: string; tone: Tone; Icon: LucideIcon }> = {
  pending: { label: "Pending", tone: "neutral", Icon: CircleDashed },
  passed: { label: "Passed", tone: "good", Icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", Icon: CircleX },
  inconclusive: { label: "Inconclusive", tone: "warn", Icon: CircleHelp },
  skipped: { label: "Does not apply", tone: "neutral", Icon: CircleMinus },
};

export function CheckList({ checks }: { checks: DrillCheck[] }) {
  return (
    <ul className="divide-y">
      {checks.map(({ code, title, status, message, value, limit, unit, advice, runIds }) => {
        const { label, tone, Icon } = looks[status];
        return (
          <li key={code} className="flex gap-2.5 px-4 py-2.5">
            <Icon aria-hidden className={clsx("mt-0.5 size-4 shrink-0", toneText[tone])} />
            <div className="wrap-anywhere min-w-0 flex-1">
              <p className="flex items-center gap-3">
                <span className="flex-1 font-medium">{title}</span>
                {unit === "ms" && value !== null && limit !== null && (
                  <Meter className="w-24 max-sm:hidden" total={limit} parts={[{ tone, value }]} />
                )}
                <span className={clsx("whitespace-nowrap text-right text-xs sm:w-22", toneText[tone])}>{label}</span>
              </p>
              <p className="text-ink-soft">{message}</p>
              {advice && (
                <p className="mt-1.5 rounded-md bg-muted px-2.5 py-1.5">
                  <span className="font-medium">What to change.</span> {advice}
                  {runIds.map((id) => (
                    <TextLink key={id} href={`/runs/${id}`} className="ml-2 inline-block">
                      Run {shortId(id)}
                    </TextLink>
                  ))}
                </p>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

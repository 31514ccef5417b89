import { clsx } from "clsx";
import { CircleAlert, CircleCheck, CirclePause, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, toneSoft, toneText } from "./tone";

const icons = { neutral: Info, good: CircleCheck, warn: TriangleAlert, held: CirclePause, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title: ReactNode;
  role?: "alert" | "status";
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, role, actions, children }: NoticeProps) {
  const Icon = icons[tone];
  return (
    <div role={role} className={clsx("flex gap-2.5 rounded-lg px-3 py-2.5", toneSoft[tone])}>
      <Icon aria-hidden className={clsx("mt-0.5 size-4 shrink-0", toneText[tone])} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-56">
          <p className={clsx("font-medium", tone !== "neutral" && toneText[tone])}>{title}</p>
          {children && <div className="text-ink-soft">{children}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
    </div>
  );
}

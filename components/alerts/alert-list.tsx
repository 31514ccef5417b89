import { useQuery } from "@tanstack/react-query";
import { BellOff } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { TextLink } from "@/components/shared/ui/link";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { alertsQuery } from "@/lib/client/alerts/queries";
import type { AlertView } from "@/lib/contract/alerts/alerts";
import { paragraphsOf } from "@/lib/domain/alerts/bodies";
import { splitProjectPath } from "@/lib/domain/shared/project-path";

export function AlertList() {
  const query = useQuery(alertsQuery(useSearchParams().get("cursor") || undefined));
  return (
    <Section title="Recent alerts" flush>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={<BellOff />} title="No alerts">
              When something needs a person, such as an overdue pause or a failed resume, it will be here.
            </EmptyState>
          ) : (
            <ul className="divide-y">
              {items.map((alert) => (
                <AlertRow key={alert.id} alert={alert} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <Pager nextCursor={query.data?.nextCursor ?? null} />
    </Section>
  );
}

function AlertRow({ alert }: { alert: AlertView }) {
  const [trouble, ...more] = paragraphsOf(alert);
  const { pathname, search } = new URL(alert.url);
  return (
    <li className="px-4 py-2.5">
      <div className="flex flex-wrap items-baseline gap-x-3">
        <TextLink href={splitProjectPath(pathname).path + search} className="font-medium">
          {alert.title}
        </TextLink>
        <span className="wrap-anywhere min-w-0 text-ink-soft">{alert.agents.join(", ")}</span>
        <span className="ml-auto text-ink-faint text-xs">
          <Time at={alert.createdAt} />
        </span>
      </div>
      <p className="wrap-anywhere line-clamp-6 max-w-4xl whitespace-pre-line text-ink-soft">{trouble}</p>
      {more.length > 0 && (
        <p className="wrap-anywhere mt-0.5 whitespace-pre-line text-ink-faint text-xs">{more.join("\n")}</p>
      )}
    </li>
  );
}

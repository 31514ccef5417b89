"use client";

import { LoaderCircle } from "lucide-react";
import { useLinkStatus } from "next/link";
import { usePathname } from "next/navigation";
import { Link } from "@/components/ui/link";
import { useViewer } from "@/lib/client/viewer";
import { may } from "@/lib/domain/access";
import { type Destination, navigation } from "./navigation";

export function useDestinations(): Destination[] {
  const { role } = useViewer();
  return navigation.filter(({ needs }) => may(role, needs ?? "read"));
}

export function Nav() {
  const path = `${usePathname()}/`;
  return (
    <nav aria-label="Main" className="flex gap-0.5 overflow-x-auto px-2 py-1.5 lg:flex-col lg:py-3">
      {useDestinations().map((destination) => {
        const { href, also, label } = destination;
        const isCurrent = [href, also].some((root) => root && path.startsWith(`${root}/`));
        return (
          <Link
            key={href}
            href={href}
            aria-current={isCurrent ? "page" : undefined}
            className="flex h-8 shrink-0 items-center gap-2.5 rounded-md px-2.5 font-medium text-ink-soft hover:text-ink aria-[current]:bg-muted aria-[current]:text-ink"
          >
            <NavIcon Icon={destination.Icon} />
            {label}
          </Link>
        );
      })}
    </nav>
  );
}

function NavIcon({ Icon }: Pick<Destination, "Icon">) {
  return useLinkStatus().pending ? (
    <LoaderCircle aria-hidden className="size-4 max-sm:hidden motion-safe:animate-spin" />
  ) : (
    <Icon aria-hidden className="size-4 max-sm:hidden" />
  );
}

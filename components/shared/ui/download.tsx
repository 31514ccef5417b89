"use client";

import { Download } from "lucide-react";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { buttonStyle } from "./button-style";

/** The zone for an export's times, so that they read as they do on the page. The server does not know the viewer's. */
export function useTimeZone(): string {
  return useHydrated() ? new Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
}

export function CsvLink({ href, name }: { href: string; name: string }) {
  return (
    <a href={href} download={`${name}.csv`} className={buttonStyle()}>
      <Download aria-hidden />
      Export CSV
    </a>
  );
}

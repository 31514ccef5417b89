"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { toast } from "@/components/shared/ui/toast";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useViewer } from "@/lib/client/shared/viewer";

/**
 * Brings an open tab up to date when its viewer's role changes, or when someone else signs in from another tab. The
 * server renders the page again, which keeps whatever has been typed into it.
 */
export function FollowRole() {
  const shown = useViewer();
  const { id, role } = useQuery({ ...overviewQuery, select: ({ viewer }) => viewer }).data ?? shown;
  const router = useRouter();
  const client = useQueryClient();
  useEffect(() => {
    if (id === shown.id && role === shown.role) return;
    router.refresh();
    // Some answers are refreshed only now and then, and whether they hold payloads depends on the role.
    void client.invalidateQueries();
    if (id === shown.id) toast(`Your role has been changed to ${role}.`);
  }, [id, role, shown.id, shown.role, router, client]);
  return null;
}

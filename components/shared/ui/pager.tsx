"use client";

import { ChevronRight, ChevronsLeft } from "lucide-react";
import type { ReactNode } from "react";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { Button } from "./button";

interface PagerProps {
  /** The parameter of the address that holds the cursor. */
  param?: string;
  nextCursor: string | null;
  /** For a list that is in any other order than newest first. */
  isAscending?: boolean;
  children?: ReactNode;
}

/** A list is taken to be newest first. The browser's Back goes to the page before. */
export function Pager({ param = "cursor", nextCursor, isAscending, children }: PagerProps) {
  const [params, setParams] = useUrlParams();
  const isFirst = !params.get(param);
  if (isFirst && !nextCursor && !children) return null;
  return (
    <div className="flex min-h-10 items-center gap-2 border-t px-4 py-1.5">
      <div className="flex-1 text-ink-faint text-xs">{children}</div>
      {!isFirst && (
        <Button size="sm" icon={<ChevronsLeft />} onClick={() => setParams({ [param]: null }, "push")}>
          {isAscending ? "First" : "Newest"}
        </Button>
      )}
      {nextCursor && (
        <Button size="sm" onClick={() => setParams({ [param]: nextCursor }, "push")}>
          {isAscending ? "Next" : "Older"}
          <ChevronRight aria-hidden />
        </Button>
      )}
    </div>
  );
}

"use client";

import { useSearchParams } from "next/navigation";
import { type Params, withParams } from "@/lib/contract/request";

/** State that lives in the address. Changing it asks nothing of the server; an empty value removes the parameter. */
export function useUrlParams() {
  return [useSearchParams(), setUrlParams] as const;
}

function setUrlParams(changes: Params, history: "replace" | "push" = "replace"): void {
  const current = new URLSearchParams(location.search);
  const kept = Object.fromEntries([...current.keys()].map((name) => [name, current.getAll(name)]));
  window.history[`${history}State`](null, "", withParams(location.pathname, { ...kept, ...changes }));
}

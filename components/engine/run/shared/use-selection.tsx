import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import { toast } from "@/components/shared/ui/toast";
import { activityQuery } from "@/lib/client/engine/run/queries";
import { callApi } from "@/lib/client/shared/api";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { InputOf } from "@/lib/contract/operations";

export const INSPECTOR_ID = "inspector";

/** What to look for, anywhere in the run. */
export type Target = Omit<InputOf<"findActivity">, "runId">;

function useRunSelection(runId: string) {
  const [params, setParams] = useUrlParams();
  const selectedId = params.get("mark") || null;
  const query = useQuery({
    ...activityQuery(runId, selectedId ?? "none"),
    ...keepingLastAnswer,
    enabled: selectedId !== null,
  });
  const [repeats, setRepeats] = useState(0);
  const latestChoice = useRef(0);

  function select(mark: string | null) {
    latestChoice.current += 1;
    if (mark === selectedId) setRepeats(repeats + 1);
    setParams({ mark });
  }

  /** Says `ifNone` if the run has no such activity. */
  async function find(target: Target, ifNone = "It is not on this run's timeline.") {
    const choice = ++latestChoice.current;
    const path = location.pathname;
    try {
      const { activityId } = await callApi("findActivity", { runId, ...target });
      if (choice !== latestChoice.current || path !== location.pathname) return;
      if (activityId) select(activityId);
      else toast(ifNone);
    } catch (error) {
      toast((error as Error).message);
    }
  }

  return {
    selectedId,
    /** While a newly selected mark loads, this is still the one before it. */
    detail: selectedId === null ? undefined : query.data,
    error: selectedId === null ? null : query.error,
    /** How often the selected mark was picked again, which brings it back on screen. */
    repeats,
    select,
    find,
    /** For a control that is far from the inspector, or that the inspector replaces: the focus goes there too. */
    inspect(mark: string | Target | null) {
      if (mark === null || typeof mark === "string") select(mark);
      else void find(mark);
      document.getElementById(INSPECTOR_ID)?.focus();
    },
  };
}

const SelectionContext = createContext<ReturnType<typeof useRunSelection> | null>(null);

export function SelectionProvider({ runId, children }: { runId: string; children: ReactNode }) {
  return <SelectionContext value={useRunSelection(runId)}>{children}</SelectionContext>;
}

/** The timeline's selected mark, which lives in the address. */
export function useSelection() {
  const selection = use(SelectionContext);
  if (!selection) throw new Error("This component belongs inside a run's page.");
  return selection;
}

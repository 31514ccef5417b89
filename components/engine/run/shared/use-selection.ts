import { useUrlParams } from "@/lib/client/shared/use-url-params";

export const INSPECTOR_ID = "inspector";

/** The timeline's selected mark, which lives in the address. */
export function useSelection() {
  const [params, setParams] = useUrlParams();
  const select = (mark: string | null) => setParams({ mark });
  return {
    selectedId: params.get("mark"),
    select,
    /** For a control that is far from the inspector, or that the inspector replaces: the focus goes there too. */
    inspect(mark: string | null) {
      select(mark);
      document.getElementById(INSPECTOR_ID)?.focus();
    },
  };
}

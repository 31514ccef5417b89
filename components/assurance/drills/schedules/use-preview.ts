import { useQuery } from "@tanstack/react-query";
import { ApiError, callApi } from "@/lib/client/shared/api";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

/** Gives what the server found wrong at a path of the input, or inside it. */
export type ProblemAt = (path: string) => string | undefined;

/**
 * Asks the server what a form would do as it is filled in, so that the times shown come from the same code as the real
 * ones, and a mistake shows beside its field before the form is sent.
 */
export function usePreview<Name extends "previewSchedule" | "planSchedules">(
  name: Name,
  input: InputOf<Name>,
  enabled = true,
) {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [name, input],
    queryFn: () => callApi(name, input),
    meta: { immutable: true },
    enabled,
    ...keepingLastAnswer,
  });
  const fields = error instanceof ApiError ? error.fields : [];
  const problemAt: ProblemAt = (path) => fields.find((each) => `${each.path}.`.startsWith(`${path}.`))?.message;
  return {
    preview: enabled && !error ? data : undefined,
    isOutdated: isPlaceholderData,
    /** What to show in place of the preview. */
    failure:
      enabled && error
        ? fields.length > 0
          ? "Correct what is marked in red to see the times."
          : error.message
        : undefined,
    problemAt,
  };
}

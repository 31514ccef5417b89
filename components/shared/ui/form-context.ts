import { createContext } from "react";
import type { FieldProblem } from "@/lib/contract/shared/answers";
import type { EditCommand } from "@/lib/contract/shared/edits";

/** A place in a form where a problem can be shown: a `Field` or a `FieldGroup`. */
export interface ProblemPlace {
  path: string | undefined;
  show(problem: string | null): void;
}

export interface FormState {
  /** Where the form's draft is stored. Null if it keeps none. */
  draftKey: string | null;
  places: Set<ProblemPlace>;
  /** Shows each problem beside its field, and returns those that have no field on screen. */
  showProblems(problems: FieldProblem[]): FieldProblem[];
  focusFirstProblem(): void;
}

export const FormContext = createContext<FormState | null>(null);

/** Something saved that a form changes: the command that changes it, and its id. */
export interface Edited {
  command: EditCommand;
  id?: string;
}

/** Null in a form that makes something new, where nothing can conflict. `saves` counts the form's successes. */
export const EditContext = createContext<{ edited: Edited; isSending: boolean; saves: number } | null>(null);

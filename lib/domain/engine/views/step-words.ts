/** A function agent's author writes no steps, and its whole function is step 0. So these words name only later steps. */

/** With a leading space, to follow other words. */
export const inStep = (step: number): string => (step > 0 ? ` in step ${step}` : "");

export const stepThrew = (step: number): string => (step > 0 ? `Step ${step} threw` : "Its code threw");

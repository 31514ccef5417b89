const REPORT_ENDS = "Check that the agent reports the end of every effect, failed ones included.";

/** What drills, verdicts and reviews advise for an attached run. It has no `ctx`, and nothing can abort its effects. */
export const attachedAdvice = {
  drain: `${REPORT_ENDS} If a tool does take this long, give the agent a larger budget.`,
  leak: "Give each effect a timeoutMs that covers the tool's work, or extend it while the tool runs.",
  unknown: `Look in the other system, then say on the run's page whether it happened. ${REPORT_ENDS}`,
  settled: REPORT_ENDS,
} as const;

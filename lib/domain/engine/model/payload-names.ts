/** Everything that a run's code made or was given is stored in one table, under the run's id and one of these names. */
export const payloadNames = {
  input: "input",
  result: "result",
  state: (checkpointNumber: number | string): string => `state:${checkpointNumber}`,
  outcome: (operationId: string): string => `outcome:${operationId}`,
  foundResult: (operationId: string): string => `found:${operationId}`,
  details: (operationId: string): string => `details:${operationId}`,
  message: (messageId: string): string => `message:${messageId}`,
  leaseArgs: (leaseId: string): string => `lease-args:${leaseId}`,
  leaseValue: (leaseId: string): string => `lease-value:${leaseId}`,
  lateOutcome: (strayWriteId: string): string => `late:${strayWriteId}`,
} as const;

export function checkpointNumberIn(stateName: string): number {
  return Number(stateName.slice(payloadNames.state("").length));
}

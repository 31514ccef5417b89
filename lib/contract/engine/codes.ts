/**
 * Why Pausepoint itself was not answering.
 *
 * - `stall`: a server was frozen or overloaded, or its database did not answer in time.
 * - `down`: no server was running.
 * - `replica`: one of several servers went silent, and its workers had to find another.
 */
export const outageCauses = ["stall", "down", "replica"] as const;
export type OutageCause = (typeof outageCauses)[number];

export const APPLICATION = "bench";
export const QUEUE = "runs";

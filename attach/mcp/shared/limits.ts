const MIB = 1024 * 1024;

export const gatewayLimits = {
  /** By default, a call that the gate has not admitted by then is refused, which keeps its answer within 3 s. */
  gateTimeoutMs: 2500,
  /** A run whose gateway has been silent this long ends by itself. */
  silenceMs: 60_000,
  /** How long a gateway that is exiting keeps trying to send its reports. */
  lastReportsMs: 60_000,
  /** How long the result of a call that its client gave up is kept for a retry. */
  keptResultMs: 300_000,
  keptResults: 100,
  keptResultBytes: MIB,
  waitSeconds: 86_400,
  messageBytes: 64 * MIB,
  /** A client that leaves this much unread on one stream is disconnected. */
  unreadBytes: 128 * MIB,
  /** For each client. */
  openRequests: 1000,
  unsentReports: 1000,
  unsentReads: 100,
  clients: 64,
  connections: 2000,
  toolPages: 100,
} as const;

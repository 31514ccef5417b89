/**
 * Who may use each route and each server action. A new one fails role-walk.test.ts until it has a line here.
 *
 * `viewer`, `operator`, `admin`: that role and those above it. `worker`: workers' tokens, and admins.
 * `signedIn`: every role. `anyone`: no sign-in; it is open, or has a secret of its own.
 */
export type Rule = "anyone" | "signedIn" | "viewer" | "operator" | "admin" | "worker";

export const rules: Record<string, Rule> = {
  "GET /healthz": "anyone",
  "GET /readyz": "anyone",
  "GET /metrics": "viewer",
  "POST /api/auth/sign-in/email": "anyone",
  "POST /api/auth/sign-out": "anyone",
  "POST /api/auth/change-password": "anyone",

  "POST /pause": "operator",
  createAdminAction: "anyone",

  // From here on, paths are under /api/v1.
  "GET /openapi.json": "signedIn",
  "GET /sdk.tgz": "signedIn",

  "POST /workers": "worker",
  "GET /workers/:workerId/stream": "worker",
  "POST /workers/:workerId/heartbeat": "worker",
  "POST /workers/:workerId/batch": "worker",
  "GET /workers/:workerId/runs/:runId": "worker",
  "POST /workers/:workerId/leave": "worker",

  "GET /runs": "viewer",
  "GET /runs/:runId": "viewer",
  "GET /runs/:runId/checkpoints": "viewer",
  "GET /runs/:runId/checkpoints/:number": "viewer",
  "GET /runs/:runId/effects": "viewer",
  "GET /runs/:runId/events": "viewer",
  "GET /runs/:runId/leases": "viewer",
  "GET /runs/:runId/messages": "viewer",
  "GET /runs/:runId/operations/:operationId": "viewer",
  "GET /runs/:runId/pauses": "viewer",
  "GET /runs/:runId/pauses/:pauseId": "viewer",
  "GET /runs/:runId/recovery": "viewer",
  "GET /runs/:runId/rewind": "viewer",
  "GET /runs/:runId/stray-writes": "viewer",
  "POST /runs": "operator",
  "POST /runs/abort-effects": "operator",
  "POST /runs/kill": "operator",
  "POST /runs/resume": "operator",
  "POST /runs/:runId/advance": "operator",
  "POST /runs/:runId/effects/:effectId/reject": "operator",
  "POST /runs/:runId/effects/:effectId/resolve": "operator",
  "POST /runs/:runId/kill": "operator",
  "POST /runs/:runId/messages": "operator",
  "POST /runs/:runId/retry": "operator",
  "POST /runs/:runId/rewind": "operator",
  abortEffectsAction: "operator",
  advanceRunAction: "operator",
  killRunsAction: "operator",
  resumeRunsAction: "operator",
  startRunAction: "operator",
  rejectEffectAction: "operator",
  resolveEffectAction: "operator",
  retryRunAction: "operator",
  rewindRunAction: "operator",
  sendMessageAction: "operator",

  "GET /holds": "viewer",
  "GET /holds/:holdId": "viewer",
  "GET /holds/:holdId/events": "viewer",
  "POST /holds": "operator",
  "PATCH /holds/:holdId": "operator",
  "POST /holds/:holdId/release": "operator",
  amendHoldAction: "operator",
  placeHoldAction: "operator",
  releaseHoldAction: "operator",

  "GET /dashboard/fleet": "viewer",
  "GET /dashboard/holds/:holdId": "viewer",
  "GET /dashboard/overview": "viewer",
  "GET /dashboard/resume-preview": "viewer",

  "GET /alerts": "viewer",
  "POST /alertmanager": "operator",
  "GET /alert-deliveries": "admin",
  "GET /alert-destinations": "admin",
  "POST /alert-destinations": "admin",
  "PATCH /alert-destinations/:destinationId": "admin",
  "DELETE /alert-destinations/:destinationId": "admin",
  "POST /alert-destinations/:destinationId/test": "admin",

  "GET /events": "viewer",
  "GET /live": "viewer",

  "GET /agents": "viewer",
  "GET /agents/:agent": "viewer",
  "GET /fleet": "viewer",
  "GET /workers": "viewer",
  "PATCH /agents/:agent": "operator",
  "PATCH /fleet": "admin",
  "POST /workers/:workerId/drain": "operator",
  configureAgentAction: "operator",
  configureFleetAction: "admin",
  drainWorkerAction: "operator",

  "GET /tokens": "admin",
  "POST /tokens": "admin",
  "POST /tokens/:id/revoke": "admin",
};

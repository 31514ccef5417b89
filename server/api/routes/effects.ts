import {
  rejectEffect,
  rejectEffectInput,
  resolveEffect,
  resolveEffectInput,
} from "@/lib/services/engine/effects/decide";
import { listEffects, listEffectsInput } from "@/lib/services/engine/effects/read";
import { pageOf } from "@/server/api/answers/common";
import { effect } from "@/server/api/answers/runs";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const effectRoutes = createRouter();

route(
  effectRoutes,
  {
    method: "get",
    path: "/runs/{runId}/effects",
    summary: "List effects, oldest first",
    input: listEffectsInput,
    answer: pageOf(effect),
  },
  listEffects,
);
route(
  effectRoutes,
  {
    method: "post",
    path: "/runs/{runId}/effects/{effectId}/resolve",
    summary: "Say whether an unknown effect happened",
    input: resolveEffectInput,
    answer: effect,
  },
  resolveEffect,
);
route(
  effectRoutes,
  {
    method: "post",
    path: "/runs/{runId}/effects/{effectId}/reject",
    summary: "Reject an effect held at the gate",
    input: rejectEffectInput,
    answer: effect,
  },
  rejectEffect,
);

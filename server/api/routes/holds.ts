import { amendHold, amendHoldInput } from "@/lib/services/engine/holds/amend";
import { placeHold, placeHoldInput } from "@/lib/services/engine/holds/place";
import { getHold, holdInput, listHolds, listHoldsInput } from "@/lib/services/engine/holds/read";
import { releaseHold, releaseHoldInput } from "@/lib/services/engine/holds/release";
import { pageOf } from "@/server/api/answers/common";
import { hold } from "@/server/api/answers/holds";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const holdRoutes = createRouter();

route(
  holdRoutes,
  { method: "post", path: "/holds", summary: "Pause runs", input: placeHoldInput, answer: hold, status: 201 },
  placeHold,
);
route(
  holdRoutes,
  { method: "get", path: "/holds", summary: "List holds, newest first", input: listHoldsInput, answer: pageOf(hold) },
  listHolds,
);
route(
  holdRoutes,
  { method: "get", path: "/holds/{holdId}", summary: "Get a hold", input: holdInput, answer: hold },
  getHold,
);
route(
  holdRoutes,
  {
    method: "patch",
    path: "/holds/{holdId}",
    summary: "Change a reason or an end time",
    input: amendHoldInput,
    answer: hold,
  },
  amendHold,
);
route(
  holdRoutes,
  {
    method: "post",
    path: "/holds/{holdId}/release",
    summary: "Resume all, some first, or on a ramp",
    input: releaseHoldInput,
    answer: hold,
  },
  releaseHold,
);

import { z } from "zod";
import { acceptRestore, acceptRestoreInput } from "@/lib/services/engine/runs/accept-restore";
import { count } from "@/server/api/answers/common";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const restoreRoutes = createRouter();

route(
  restoreRoutes,
  {
    method: "post",
    path: "/runs/accept-restore",
    summary: "Let restored runs go on, although their effects since the backup may repeat",
    input: acceptRestoreInput,
    answer: z.object({ accepted: count }),
  },
  acceptRestore,
);

import { z } from "zod";
import { acceptRestore, acceptRestoreInput } from "@/lib/services/restore/accept";
import { count } from "@/server/api/answers/common";
import { route } from "@/server/api/route";
import { createRouter } from "@/server/api/router";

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

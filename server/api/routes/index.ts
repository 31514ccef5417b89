import type { Router } from "@/server/api/router";
import { tokenRoutes } from "./tokens";

export const routes: Router[] = [tokenRoutes];

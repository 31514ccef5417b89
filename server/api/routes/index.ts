import type { Handlers } from "@/server/api/shared/handlers";
import { accessHandlers } from "./access";
import { alertHandlers } from "./alerts";
import { assuranceHandlers } from "./assurance";
import { engineHandlers } from "./engine";
import { upkeepHandlers } from "./upkeep";

export const handlers: Handlers = {
  ...engineHandlers,
  ...assuranceHandlers,
  ...alertHandlers,
  ...accessHandlers,
  ...upkeepHandlers,
};

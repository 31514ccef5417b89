"use server";

import { configureTrimming } from "@/lib/services/upkeep/storage/configure-trimming";
import { action } from "./shared/action";

export const configureTrimmingAction = action<"configureTrimming">(configureTrimming);

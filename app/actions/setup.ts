"use server";

import { resultOf } from "@/app/_server/act";
import { createAdmin } from "@/lib/services/auth/setup";
import { getRuntime } from "@/lib/services/runtime";

/** Nobody can be signed in yet: the token from the printed link is the authority. */
export async function createAdminAction(input: unknown) {
  return resultOf(() => createAdmin(getRuntime().services, input));
}

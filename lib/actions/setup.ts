"use server";

import { resultOf } from "@/lib/actions/shared/act";
import { createAdmin } from "@/lib/services/access/auth/setup";
import { getRuntime } from "@/lib/services/runtime";

/** Nobody can be signed in yet: the token from the printed link is the authority. */
export async function createAdminAction(input: unknown) {
  return resultOf(() => createAdmin(getRuntime().services, input));
}

"use server";

import { resultOf } from "@/app/_server/act";
import { getRuntime } from "@/lib/services/runtime";
import { acceptInvitation } from "@/lib/services/team/join";
import { resetPassword } from "@/lib/services/team/password-reset";

// Nobody is signed in yet: the token from the link is the authority.

export async function acceptInvitationAction(input: unknown) {
  return resultOf(() => acceptInvitation(getRuntime().services, input));
}

export async function resetPasswordAction(input: unknown) {
  return resultOf(() => resetPassword(getRuntime().services, input));
}

"use server";

import { resultOf } from "@/lib/actions/shared/act";
import { acceptInvitation } from "@/lib/services/access/team/join";
import { resetPassword } from "@/lib/services/access/team/password-reset";
import { getRuntime } from "@/lib/services/runtime";

// Nobody is signed in yet: the token from the link is the authority.

export async function acceptInvitationAction(input: unknown) {
  return resultOf(() => acceptInvitation(getRuntime().services, input));
}

export async function resetPasswordAction(input: unknown) {
  return resultOf(() => resetPassword(getRuntime().services, input));
}

"use server";

import { createAdmin } from "@/lib/services/access/auth/setup";
import { inviteMember, revokeInvitation } from "@/lib/services/access/team/invitations";
import { acceptInvitation } from "@/lib/services/access/team/join";
import { changeRole, removeMember } from "@/lib/services/access/team/members";
import { createPasswordLink, resetPassword } from "@/lib/services/access/team/password-reset";
import { createToken } from "@/lib/services/access/tokens/create";
import { revokeToken } from "@/lib/services/access/tokens/revoke";
import { getRuntime } from "@/lib/services/runtime";
import { action, resultOf } from "./shared/action";

// The team
export const inviteMemberAction = action<"inviteMember">(inviteMember);
export const revokeInvitationAction = action<"revokeInvitation">(revokeInvitation);
export const changeRoleAction = action<"changeRole">(changeRole);
export const removeMemberAction = action<"removeMember">(removeMember);
export const createPasswordLinkAction = action<"createPasswordLink">(createPasswordLink);

// Tokens
export const createTokenAction = action<"createToken">(createToken);
export const revokeTokenAction = action<"revokeToken">(revokeToken);

// These three have no HTTP route, and run before anyone is signed in. The token from a one-time link authorises them.

export async function createAdminAction(input: { token: string; name: string; email: string; password: string }) {
  return resultOf(() => createAdmin(getRuntime().services, input));
}

export async function acceptInvitationAction(input: { token: string; name: string; password: string }) {
  return resultOf(() => acceptInvitation(getRuntime().services, input));
}

export async function resetPasswordAction(input: { token: string; password: string }) {
  return resultOf(() => resetPassword(getRuntime().services, input));
}

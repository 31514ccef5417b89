import type { Command } from "@/lib/client/shared/command";
import type { Invitation, Member, OneTimeLink } from "@/lib/domain/access/team";
import type { MemberRole } from "@/lib/domain/shared/actors";

export const inviteMember: Command<{ email: string; role: MemberRole }, OneTimeLink> = {
  request: (body) => ({ path: "/invitations", body }),
};

export const revokeInvitation: Command<{ id: string }, Invitation> = {
  request: ({ id }) => ({ path: `/invitations/${id}/revoke`, body: {} }),
};

export const changeRole: Command<{ id: string; role: MemberRole; reason: string }, Member> = {
  request: ({ id, ...body }) => ({ method: "PATCH", path: `/members/${id}`, body }),
};

export const removeMember: Command<{ id: string; reason: string }, Member> = {
  request: ({ id, ...body }) => ({ path: `/members/${id}/remove`, body }),
};

export const createPasswordLink: Command<{ email: string }, OneTimeLink> = {
  request: (body) => ({ path: "/password-links", body }),
};

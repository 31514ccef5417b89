import { AdminsOnly } from "@/app/_server/admins-only";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { Team } from "@/components/team/team";
import { invitationsQuery, membersQuery } from "@/lib/client/access-queries";
import { may } from "@/lib/domain/access";
import { listInvitations } from "@/lib/services/team/invitations";
import { listMembers } from "@/lib/services/team/members";

export const metadata = { title: "Team" };

export default async function TeamPage() {
  const caller = await requireCaller();
  if (!may(caller.actor.role, "administer")) return <AdminsOnly title="Team" />;
  const seeds = [
    seed(membersQuery(), await listMembers(caller, {})),
    seed(invitationsQuery(), await listInvitations(caller, {})),
  ];
  return (
    <Prefetched seeds={seeds}>
      <Team />
    </Prefetched>
  );
}

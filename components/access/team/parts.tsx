import { Conflict } from "@/components/shared/ui/conflict";
import { Choice, Field, Input } from "@/components/shared/ui/field";
import { Time } from "@/components/shared/ui/time";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { showSecret } from "@/lib/client/shared/secrets";
import type { OneTimeLink } from "@/lib/contract/access/team";
import { type MemberRole, memberRoles } from "@/lib/contract/shared/codes";

const rights: Record<MemberRole, string> = {
  viewer: "reads runs and holds, but no states or results",
  operator: "also reads states and results, and starts, pauses, resumes and kills",
  admin: "also manages the team, tokens and settings",
};

export function RoleChoice({ initial }: { initial: MemberRole }) {
  const [chosen, choose] = useDraftState("role", initial);
  return (
    <fieldset>
      <legend className="mb-1 font-medium">Role</legend>
      {memberRoles.map((role) => (
        <Choice
          key={role}
          type="radio"
          name="role"
          value={role}
          checked={role === chosen}
          onChange={() => choose(role)}
        >
          <span className="capitalize">{role}</span> <span className="text-ink-soft">· {rights[role]}</span>
        </Choice>
      ))}
      <Conflict field="role" saved={initial} />
    </fieldset>
  );
}

export function ReasonField() {
  return (
    <Field label="Reason" hint="Optional. It goes on the audit trail.">
      <Input name="reason" maxLength={2000} autoComplete="off" />
    </Field>
  );
}

export function showLink(kind: string, { email, url, expiresAt }: OneTimeLink): void {
  showSecret({
    title: `${kind} for ${email}`,
    advice: (
      <>
        Send it to them yourself. It works once, until <Time at={expiresAt} />.
      </>
    ),
    label: "Link",
    text: url,
  });
}

import { readSearch, type SearchParams } from "@/app/_server/search";
import { ChangePasswordForm } from "@/components/access/auth/forms";
import { Notice } from "@/components/shared/ui/notice";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { findMember } from "@/lib/services/access/team/members";

export const metadata = { title: "Your account" };

export default async function AccountPage({ searchParams }: { searchParams: SearchParams }) {
  const { db, actor } = await requireCaller();
  const { name, email, role, signsInBy } = await orNotFound(findMember(db.orm, actor.id));
  const hasChanged = (await readSearch(searchParams)).has("changed");
  return (
    <Page>
      <PageHeader title="Your account" description={`${name} · ${email} · ${role}`} />
      <div className="flex max-w-md flex-col gap-4">
        {hasChanged && <Notice role="status" tone="good" title="Your password is changed." />}
        {signsInBy.includes("password") ? (
          <Section title="Password" description="Changing it signs you out everywhere else.">
            <ChangePasswordForm />
          </Section>
        ) : (
          <Notice title="You have no password here">
            You use single sign-on. An admin can give you a link that sets one.
          </Notice>
        )}
      </div>
    </Page>
  );
}

import { readSearch, type SearchParams } from "@/app/_server/search";
import { AuthFrame } from "@/components/access/auth/auth-frame";
import { ResetPasswordForm } from "@/components/access/auth/forms";
import { TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { emailOfPasswordLink } from "@/lib/services/access/team/password-reset";
import { getRuntime } from "@/lib/services/runtime";

export const metadata = { title: "Choose a new password" };

export default async function ResetPasswordPage({ searchParams }: { searchParams: SearchParams }) {
  const token = (await readSearch(searchParams)).get("token") ?? "";
  const email = await emailOfPasswordLink(getRuntime().services, token);
  return (
    <AuthFrame title="Choose a new password">
      {email ? (
        <ResetPasswordForm token={token} email={email} />
      ) : (
        <Notice tone="warn" title="This link has been used or replaced, or has expired">
          <TextLink href="/sign-in">Sign in</TextLink>, or ask an admin for a new link.
        </Notice>
      )}
    </AuthFrame>
  );
}

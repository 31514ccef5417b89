import { readSearch, type SearchParams } from "@/app/_server/search";
import { AuthFrame } from "@/components/access/auth/auth-frame";
import { SetupForm } from "@/components/access/auth/forms";
import { TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { isSetupTokenGood } from "@/lib/services/access/auth/setup";
import { getRuntime } from "@/lib/services/runtime";

export const metadata = { title: "Create the admin" };

export default async function SetupPage({ searchParams }: { searchParams: SearchParams }) {
  const token = (await readSearch(searchParams)).get("token") ?? "";
  return (
    <AuthFrame title="Create the admin">
      {(await isSetupTokenGood(getRuntime().services, token)) ? (
        <SetupForm token={token} />
      ) : (
        <Notice tone="warn" title="This link has been used or has expired">
          <TextLink href="/sign-in">Sign in</TextLink>, or if there is no admin yet, restart the server to print a new
          link.
        </Notice>
      )}
    </AuthFrame>
  );
}

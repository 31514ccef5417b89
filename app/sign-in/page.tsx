import { redirect } from "next/navigation";
import { findCaller } from "@/app/_server/caller";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AuthFrame } from "@/components/auth/auth-frame";
import { SignInForm } from "@/components/auth/sign-in-form";
import { Notice } from "@/components/ui/notice";
import { localPath } from "@/lib/client/local-path";
import { needsSetup } from "@/lib/services/auth/setup";
import { getRuntime } from "@/lib/services/runtime";

export const metadata = { title: "Sign in" };

export default async function SignInPage({ searchParams }: { searchParams: SearchParams }) {
  const next = localPath((await readSearch(searchParams)).get("next"));
  if (await findCaller()) redirect(next);
  const { services, demo } = getRuntime();
  const hasNoAccount = demo || (await needsSetup(services));
  return (
    <AuthFrame title="Sign in">
      {hasNoAccount ? (
        <Notice title="Open the link in the server's terminal">
          {demo ? "The demo prints a link that signs you in." : "There is no account yet. That link creates the admin."}
        </Notice>
      ) : (
        <SignInForm next={next} />
      )}
    </AuthFrame>
  );
}

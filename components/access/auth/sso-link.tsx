import { clsx } from "clsx";
import { buttonStyle } from "@/components/shared/ui/button-style";

export interface SsoChoice {
  name: string;
  href: string;
}

/** The single sign-on button and an "or" divider, to go above a password form. */
export function SsoLink({ sso }: { sso: SsoChoice | undefined }) {
  if (!sso) return null;
  return (
    <>
      <a href={sso.href} className={clsx(buttonStyle(), "w-full")}>
        <span className="truncate">Continue with {sso.name}</span>
      </a>
      <p className="my-4 flex items-center gap-3 text-ink-faint text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
        or
      </p>
    </>
  );
}

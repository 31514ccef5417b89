"use client";

import { buttonStyle } from "@/components/shared/ui/button-style";
import { PageFailure } from "@/components/shell/page-failure";

/** Shown when the dashboard's layout has failed. Pause all is a plain form here, which works without that layout. */
export default function ShellFailure() {
  return (
    <main>
      <PageFailure>
        <form method="post" action="/pause">
          <input type="hidden" name="scope" value='{"all":true}' />
          <button type="submit" className={buttonStyle({ variant: "primary" })}>
            Pause all
          </button>
        </form>
      </PageFailure>
    </main>
  );
}

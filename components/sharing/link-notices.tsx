import { Link2, Link2Off } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "../ui/button-class";
import { EmptyState } from "../ui/states";

export function LinkEnded(): ReactNode {
  return (
    <main role="alert" className="h-dvh">
      <EmptyState
        icon={Link2Off}
        title="This link has ended"
        description="It has expired or been revoked, or this browser has not opened it. Ask whoever sent it for a new one."
      >
        <a href="/signin" className={buttonClass("secondary")}>
          Sign in with an account
        </a>
      </EmptyState>
    </main>
  );
}

/** In place of any page of the dashboard, for a browser that has only a share link. */
export function OutsideLink(): ReactNode {
  return (
    <main className="h-dvh">
      <EmptyState
        icon={Link2}
        title="Your link does not reach this page"
        description="A share link shows only what was shared. The rest of Porthole needs an account."
      >
        <a href="/shared" className={buttonClass("primary")}>
          Back to what was shared
        </a>
        <a href="/signin" className={buttonClass("secondary")}>
          Sign in
        </a>
      </EmptyState>
    </main>
  );
}

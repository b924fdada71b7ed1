import NextLink from "next/link";
import { useRouter } from "next/navigation";
import { type ComponentProps, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useFrontConnection } from "../api/provider";
import { InPalette } from "./in-palette";

interface LinkProps extends ComponentProps<"a"> {
  href: string;
  /** For the palette, where the children are not plain text. */
  label?: string;
}

/** A link within the dashboard. Its view is fetched once it is pointed at, and not as soon as it is on screen. */
export function Link({ label, onPointerEnter, ...rest }: LinkProps): ReactNode {
  const [wanted, setWanted] = useState(false);
  const admit = useAdmission();
  return (
    <InPalette label={label}>
      <NextLink
        {...rest}
        prefetch={wanted ? null : false}
        onPointerEnter={(event) => {
          setWanted(true);
          onPointerEnter?.(event);
        }}
        onNavigate={(event) => {
          if (!admit()) event.preventDefault();
        }}
      />
    </InPalette>
  );
}

/** Goes where a `Link` would. */
export function useNavigate(): (href: string) => void {
  const router = useRouter();
  const admit = useAdmission();
  return (href) => {
    if (admit()) router.push(href);
  };
}

/** With no server, Next.js would leave the dashboard for the browser's error page, which never reconnects. */
function useAdmission(): () => boolean {
  const serverIsAway = useFrontConnection() === "reconnecting";
  return () => {
    if (serverIsAway) toast.error("That cannot be opened until the server is back.", { id: "server-away" });
    return !serverIsAway;
  };
}

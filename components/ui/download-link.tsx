import type { ComponentProps, ReactNode } from "react";
import { toast } from "sonner";
import { download } from "../api/session";
import { InPalette } from "../shell/in-palette";

interface DownloadLinkProps extends ComponentProps<"a"> {
  href: string;
  /** In place of starting the download at once. */
  onDownload?: () => Promise<void>;
}

/** A link to a file of the API, which a browser cannot simply follow, since that would not show its key. */
export function DownloadLink({ href, onDownload, onClick, children, ...link }: DownloadLinkProps): ReactNode {
  return (
    <InPalette>
      <a
        {...link}
        href={href}
        onClick={(event) => {
          onClick?.(event);
          event.preventDefault();
          (onDownload?.() ?? download(href)).catch((error: Error) => toast.error(error.message));
        }}
      >
        {children}
      </a>
    </InPalette>
  );
}

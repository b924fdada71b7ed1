import type { ReactNode } from "react";
import { isLoopbackHost } from "@/shared/loopback";
import { Code, CodeBlock } from "./code";
import { FormWarning } from "./field";

/** A secret of which the server keeps only a hash. */
export function ShownOnce({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div data-shown-once>
      <CodeBlock label={label} caption="Copy it now. It is shown only once." text={text} />
    </div>
  );
}

/** A secret link for someone else, who may not be able to reach its address. */
export function LinkToSend({ label, url }: { label: string; url: string }): ReactNode {
  return (
    <>
      <ShownOnce label={label} text={url} />
      {isLoopbackHost(new URL(url).hostname) && (
        <FormWarning>
          This address works only on this box, or through an SSH forward of the same port. For one that others
          can reach, start the server with <Code>--public-url</Code>.
        </FormWarning>
      )}
    </>
  );
}

import { clsx } from "clsx";
import { type ComponentPropsWithoutRef, type ReactNode, useLayoutEffect, useRef } from "react";

/** As high as its text, between the least and the most that its classes give. */
export function GrowingTextArea({ className, ...rest }: ComponentPropsWithoutRef<"textarea">): ReactNode {
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const area = ref.current;
    if (!area || CSS.supports("field-sizing", "content")) return undefined;
    fit(area);
    // Its lines wrap anew at another width. A size that changes within the observer's own call is reported as an error.
    let frame = 0;
    const observer = new ResizeObserver(() => (frame = requestAnimationFrame(() => fit(area))));
    observer.observe(area);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
    };
  }, [rest.value]);
  return (
    <textarea ref={ref} rows={1} className={clsx("field-sizing-content resize-none", className)} {...rest} />
  );
}

/** For browsers without `field-sizing`, such as WebKitGTK 2.50. */
function fit(area: HTMLTextAreaElement): void {
  const { style, offsetHeight, clientHeight, scrollTop } = area;
  // The margin holds its place while it is measured, or what is around it would lose its scroll position.
  style.marginBottom = `${offsetHeight}px`;
  style.height = "auto";
  style.height = `${area.scrollHeight + offsetHeight - clientHeight}px`;
  style.marginBottom = "";
  area.scrollTop = scrollTop;
}

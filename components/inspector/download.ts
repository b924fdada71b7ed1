import { toast } from "sonner";
import type { ToolOutputs } from "../api/client";
import { showError } from "./use-pages";

const KEEP_URL_MS = 60_000;

/** Saves the bytes that came with the answer, which needs no second request to the box. */
export function downloadScreenshot(taking: Promise<ToolOutputs["screenshot_capture"]>, name: string): void {
  taking.then(({ content: [image], width, height, warnings }) => {
    for (const warning of warnings) toast.warning(warning);
    const bytes = Uint8Array.from(atob(image?.data ?? ""), (character) => character.charCodeAt(0));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
    link.download = `${name}-${width}x${height}.png`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
  }, showError);
}

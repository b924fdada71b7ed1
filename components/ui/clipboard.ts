import { toast } from "sonner";

/** Copies, and says whether it worked. `what` names the text in that message. */
export async function copyText(text: string, what: string): Promise<void> {
  if ((await copyWithApi(text)) || copyWithEvent(text)) toast.success(`${what} copied`, { id: "clipboard" });
  else toast.error("The browser refused to copy. Select the text and copy it by hand.", { id: "clipboard" });
}

/** For text that the server has yet to give. WebKit lets a page copy only during the click, so call it then. */
export async function copyComingText(coming: Promise<string>, what: string): Promise<void> {
  const [isCopied, text] = await Promise.all([promiseToCopy(coming), coming]);
  if (isCopied || copyWithEvent(text)) toast.success(`${what} copied`, { id: "clipboard" });
  // It is nowhere else on the page.
  else
    toast.error(`The browser refused to copy ${text}`, {
      id: "clipboard",
      duration: Infinity,
      closeButton: true,
    });
}

async function promiseToCopy(coming: Promise<string>): Promise<boolean> {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": coming })]);
    return true;
  } catch {
    return false;
  }
}

async function copyWithApi(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** The Clipboard API is missing on plain http, which is how many dev boxes are reached. */
function copyWithEvent(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("copy", fill, { capture: true });
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill, { capture: true });
  return copied;
}

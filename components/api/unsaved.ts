/** What this page holds that a reload would lose. */

type Field = HTMLInputElement | HTMLTextAreaElement;

/** A field that came filled in, or that only has the focus, holds nothing of anyone's. */
const edited = new Set<Field>();

// There is no document while the pages are exported.
if (typeof document !== "undefined") document.addEventListener("input", noteEdit, { capture: true });

function noteEdit({ target }: Event): void {
  for (const field of edited) if (!field.isConnected) edited.delete(field);
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  // A terminal's keys have been sent, and a switch acts at once.
  if (isField && !target.matches(".xterm *, [type=checkbox], [type=radio]")) edited.add(target);
}

export function wouldLoseSomething(): boolean {
  // A search or a filter comes back with the address.
  const kept = ["", ...new URLSearchParams(location.search).values()];
  return (
    document.querySelector("[role=dialog], [data-shown-once]") !== null ||
    [...edited].some(({ isConnected, value }) => isConnected && !kept.includes(value))
  );
}

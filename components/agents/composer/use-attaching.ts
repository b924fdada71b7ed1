import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useId, useState } from "react";
import { toImage } from "./attach";
import { useDraft } from "./use-draft";

interface Attaching {
  attach(files: FileList | null | undefined): void;
  isPending: boolean;
  /** Files are being dragged over the page. */
  isDragging: boolean;
  error?: string;
  clearError(): void;
}

/** Adds files to a draft as images, with those that are dropped anywhere on the page. */
export function useAttaching(draftKey: string): Attaching {
  const { read, change } = useDraft(draftKey);
  const [isDragging, setDragging] = useState(false);
  const { mutate, isPending, error, reset } = useMutation({
    // One after another, since each needs to know how much room is left.
    scope: { id: useId() },
    networkMode: "always",
    async mutationFn(files: File[]) {
      const problems: string[] = [];
      for (const file of files) {
        const image = await toImage(file, read().images).catch(
          ({ message }: Error) => void problems.push(message),
        );
        if (image) change(({ images }) => ({ images: [...images, image] }));
      }
      if (problems.length > 0) throw new Error(problems.join(" "));
    },
  });
  const attach: Attaching["attach"] = (files) => (files?.length ? mutate([...files]) : undefined);

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The browser would leave the page to show the file.
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") attach(event.dataTransfer.files);
  });
  useEffect(() => {
    const leaving = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, (event) => onDrag(event), { signal: leaving.signal });
    return () => leaving.abort();
  }, []);

  return { attach, isPending, isDragging, error: error?.message, clearError: reset };
}

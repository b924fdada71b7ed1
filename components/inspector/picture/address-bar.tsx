import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowLeft, ArrowRight, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { PageInfo } from "@/server/plugins/inspector/schemas";
import { useClient } from "../../api/provider";
import { Input } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import { isForInputMethod } from "../../ui/input-method";
import { showError } from "../use-pages";

export function AddressBar({ page: { page_id, url } }: { page: PageInfo }): ReactNode {
  const [draft, setDraft] = useState<string>();
  const { mutate, isPending } = useMutation(
    useClient().tools.ui_navigate.mutationOptions({
      onSuccess({ warnings }) {
        setDraft(undefined);
        for (const warning of warnings) toast.warning(warning);
      },
      onError: showError,
    }),
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ page_id, url: draft?.trim() || url });
      }}
      className="flex min-w-0 grow basis-72 items-center"
    >
      <IconButton icon={ArrowLeft} label="Back" repeats onClick={() => mutate({ page_id, action: "back" })} />
      <IconButton
        icon={ArrowRight}
        label="Forward"
        repeats
        onClick={() => mutate({ page_id, action: "forward" })}
      />
      <IconButton
        icon={RotateCw}
        label="Reload"
        onClick={() => mutate({ page_id, action: "reload" })}
        className={clsx(isPending && "motion-safe:*:animate-spin")}
      />
      <Input
        aria-label="The page's address"
        value={draft ?? url}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={() => setDraft(undefined)}
        onKeyDown={(event) => event.key === "Escape" && !isForInputMethod(event) && setDraft(undefined)}
        className="ml-1 font-mono text-xs"
      />
    </form>
  );
}

import { useMutation } from "@tanstack/react-query";
import { useClient } from "../api/provider";
import { useOpenStack } from "./selection";
import { showError } from "./use-starts";

/** Stops a stack, takes it off the list, and leaves its page. */
export function useRemoval(stackId: string): { remove: () => void; isRemoving: boolean } {
  const open = useOpenStack();
  const removing = useMutation(useClient().tools.stack_remove.mutationOptions({ onError: showError }));
  return {
    isRemoving: removing.isPending,
    remove: () =>
      void removing.mutateAsync({ stack_id: stackId }).then(
        () => open(null, "replace"),
        () => undefined,
      ),
  };
}

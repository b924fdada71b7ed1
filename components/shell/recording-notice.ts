import { useEffect, useEffectEvent } from "react";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { useRuns } from "../processes/use-runs";
import { useNavigate } from "./navigation";

const TOAST_ID = "recording";

/** Warns, in whichever view is open, for as long as a run's output cannot be written. */
export function RecordingNotice(): null {
  const { urls } = useClient();
  const navigate = useEffectEvent(useNavigate());
  const run = useRuns("running", "").alive.find(
    ({ status, recording_error }) => status === "RUNNING" && recording_error,
  );
  const [processId, cause] = [run?.process_id, run?.recording_error];

  useEffect(() => {
    if (!processId) return undefined;
    toast.warning("Output is not being recorded", {
      id: TOAST_ID,
      description: `${cause} Processes keep running.`,
      duration: Infinity,
      closeButton: true,
      action: {
        label: "Show",
        onClick(event) {
          // Otherwise the warning would close while it is still true.
          event.preventDefault();
          navigate(urls.runPath(processId));
        },
      },
    });
    return () => void toast.dismiss(TOAST_ID);
  }, [processId, cause, urls]);
  return null;
}

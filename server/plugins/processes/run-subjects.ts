import { describeWait } from "../../../shared/run-filter";
import { outcomeOf } from "../../kernel/activity";
import type { SubjectKind } from "../../kernel/subjects";
import { placeAt } from "../../system/project";
import { type Choice, onlyMeant } from "./choice";
import type { Processes } from "./processes";
import { directoryOf, MIN_ID_START, runsCalled } from "./run-names";
import type { ProcessInfo } from "./schemas";

const asChoice = (run: ProcessInfo): Choice => ({ id: run.process_id, folder: directoryOf(run) });

/** Every tool takes a run's name or short id, and says so when its run has been replaced. */
export function runSubjects(processes: Processes): SubjectKind {
  return {
    field: "process_id",
    async resolve(reference, tool, { caller, project }) {
      if (await processes.find(reference)) return reference;
      const ids = caller.scope?.map(({ id }) => id);
      const { meant, elsewhere } = await runsCalled(reference, placeAt(project), (request) =>
        processes.list({ ...request, ids, caller }),
      );
      return onlyMeant(
        { noun: "process", reference, tool, project },
        meant.filter(({ name }) => name === reference || reference.length >= MIN_ID_START).map(asChoice),
        elsewhere.map(asChoice),
      );
    },
    async explain(id, _isDefault, call) {
      // Whoever has just stopped or restarted a run knows.
      if (call.tool.effect === "write" && outcomeOf(call) === "ok") return {};
      const run = await processes.find(id);
      const latest = run && (await processes.replacementOf(run, call.context.caller));
      if (latest)
        return { note: `This is about a run that has ended. The process_id ${latest} has taken its place.` };
      return run && describeWait(run.info)
        ? {
            note: "This run has ended, and its restart or watch may start another. kill_process ends that too.",
          }
        : {};
    },
  };
}

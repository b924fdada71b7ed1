import { failureOf } from "./activation";
import type { Problem } from "./check";
import type { IdeIndex } from "./ide-index";
import type { PluginInfo } from "./schemas";

/** Puts the text of activation errors into the rows for a caller who may read it. */
export class ErrorTexts {
  constructor(
    private readonly index: IdeIndex,
    private readonly mayRead: boolean,
  ) {}

  inPlugin<Row extends PluginInfo>(row: Row): Row {
    const error = this.#of(row.id);
    return row.activation && error ? { ...row, activation: { ...row.activation, error } } : row;
  }

  inProblem(problem: Problem): Problem {
    const error = problem.kind === "failed_plugin" && this.#of(problem.plugin_id);
    if (!error) return problem;
    return { ...problem, message: failureOf(this.index.plugin(problem.plugin_id).model, error) };
  }

  #of(pluginId: string): string | undefined {
    return this.mayRead ? this.index.plugin(pluginId).model.activation_error : undefined;
  }
}

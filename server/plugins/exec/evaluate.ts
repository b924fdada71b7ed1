import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext } from "quickjs-emscripten-core";
import { transform } from "sucrase";
import { PRELUDE } from "./prelude";
import { type Ending, MAX_JSON_LENGTH, MAX_MEMORY_MB } from "./protocol";

const PAGES_IN_A_MB = 16;
const FIRST_MEMORY_MB = 16;
// Small enough that QuickJS notices before the thread's own stack is used up.
const MAX_STACK_BYTES = 256 * 1024;
/** QuickJS asks whether to stop after every 10,000 turns of a loop or calls of a function. */
const STEPS_IN_A_CHECK = 10_000;
/** Steps are counted, since a time limit this short would refuse good code on a busy box. */
const MAX_BLOCKING_STEPS = 1_000_000;
/** QuickJS's JS_EVAL_FLAG_ASYNC: allows `await` at the top, and gives a promise of `{value}`. */
const TOP_LEVEL_AWAIT = 1 << 7;

export interface Host {
  print(text: string): void;
  call(json: string): string;
}

/** QuickJS's own limit does not hold in WebAssembly, and this does. */
class CappedMemory extends WebAssembly.Memory {
  hasGrown = false;
  isFull = false;

  constructor() {
    super({ initial: FIRST_MEMORY_MB * PAGES_IN_A_MB, maximum: MAX_MEMORY_MB * PAGES_IN_A_MB });
  }

  override grow(pages: number): number {
    this.hasGrown = true;
    this.isFull = true;
    const before = super.grow(pages);
    this.isFull = false;
    return before;
  }
}

/** A QuickJS instance for one script. It is dropped whole afterwards, so no handle needs releasing. */
export class Evaluator {
  private constructor(
    private readonly context: QuickJSContext,
    private readonly memory: CappedMemory,
  ) {}

  static async create(): Promise<Evaluator> {
    const wasmMemory = new CappedMemory();
    const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
    const context = quickJs.newContext();
    context.runtime.setMaxStackSize(MAX_STACK_BYTES);
    return new Evaluator(context, wasmMemory);
  }

  get hasGrown(): boolean {
    return this.memory.hasGrown;
  }

  run(code: string, host: Host): Ending {
    return this.#withinLimits(() => {
      const { code: script } = transform(code, { transforms: ["typescript"], disableESTransforms: true });
      return this.#evaluate(script, host);
    });
  }

  /** Calls `(call, toCommonJs) => text`, which gets none of a script's helpers. */
  call(source: string, host: Host): Ending {
    const { context } = this;
    const toCommonJs = (code: string): string =>
      transform(code, { transforms: ["imports"], disableESTransforms: true }).code;
    const given = [(json: string) => host.call(json), toCommonJs].map((work) =>
      context.newFunction("", (text) => context.newString(work(context.getString(text)))),
    );
    let steps = 0;
    context.runtime.setInterruptHandler(() => (steps += STEPS_IN_A_CHECK) > MAX_BLOCKING_STEPS);
    return this.#withinLimits(() => {
      const result = context.callFunction(
        context.evalCode(source, "runtime.js", 0).unwrap(),
        context.undefined,
        given,
      );
      if (steps > MAX_BLOCKING_STEPS)
        return {
          ok: false,
          error: "The script did not finish within a million steps. Look for an endless loop.",
        };
      const json = context.getString(result.unwrap());
      // The function may have caught the error.
      return this.memory.isFull ? { ok: false, error: "" } : { ok: true, json };
    });
  }

  #withinLimits(work: () => Ending): Ending {
    let ending: Ending;
    try {
      ending = work();
    } catch (error) {
      ending = { ok: false, error: String(error) };
    }
    if (!ending.ok && this.memory.isFull)
      return { ok: false, error: `The script ran out of memory. Its limit is ${MAX_MEMORY_MB} MB.` };
    if (!ending.ok) return { ok: false, error: ending.error.slice(0, 10_000) };
    if (ending.json.length <= MAX_JSON_LENGTH) return ending;
    return { ok: false, error: `The result is over ${MAX_JSON_LENGTH} characters of JSON. Return less.` };
  }

  #evaluate(script: string, host: Host): Ending {
    const { context } = this;
    const print = context.newFunction("print", (text) => host.print(context.getString(text)));
    const call = context.newFunction("call", (json) => context.newString(host.call(context.getString(json))));
    const prelude = context.evalCode(PRELUDE, "prelude.js", 0).unwrap();
    const finish = context.callFunction(prelude, context.undefined, print, call).unwrap();

    const evaluation = context.evalCode(script, "script.js", TOP_LEVEL_AWAIT).unwrap();
    const finishing = context.callFunction(finish, context.undefined, evaluation).unwrap();
    context.runtime.executePendingJobs().unwrap();

    const state = context.getPromiseState(finishing);
    if (state.type === "pending")
      return { ok: false, error: "The script waits for a promise that nothing will settle." };
    if (state.type === "rejected") return { ok: false, error: "The script threw what cannot be shown." };
    const outcome = context.getString(state.value);
    const text = outcome.slice(1);
    return outcome.startsWith("+") ? { ok: true, json: text } : { ok: false, error: text };
  }
}

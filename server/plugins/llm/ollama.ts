import { z } from "zod";
import type { ModelSettings } from "../agents/plugin";
import { baseUrlOf } from "./model";

/** Ollama's default on most machines. It drops what does not fit in silence, and no request of ours can raise it. */
export const OLLAMA_CONTEXT_SIZE = 4096;
const LIST_TIMEOUT_MS = 5000;

const loadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().positive().optional() })),
});

/** The context that Ollama has given the model. Undefined if it does not say, as older releases do not. */
export async function askOllama(settings: ModelSettings, signal: AbortSignal): Promise<number | undefined> {
  const { model, apiKey } = settings;
  const root = baseUrlOf(settings).replace(/\/v1$/, "");
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const findLoaded = async (): Promise<{ context_length?: number } | undefined> => {
    const response = await fetch(`${root}/api/ps`, { headers, signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
    return loadedModels
      .parse(await response.json())
      .models.find(({ name }) => names.includes(name.toLowerCase()));
  };
  try {
    const loaded = await findLoaded();
    if (loaded) return loaded.context_length;
    // Only a loaded model has a context. Without a prompt this loads it, as the next request would.
    const body = JSON.stringify({ model, stream: false });
    await (await fetch(`${root}/api/generate`, { method: "POST", headers, body, signal })).text();
    return (await findLoaded())?.context_length;
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

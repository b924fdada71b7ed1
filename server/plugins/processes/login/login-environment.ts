import { LRUCache } from "lru-cache";
import { directoryProblem, whyNotStarted } from "../../../system/start-failure";
import { inheritedEnvironment, isOfOneShell } from "../environment";
import { mergePaths } from "../search-path";
import { askShell, loginShell, ProfileError, RESOLVING } from "./ask-shell";
import { stampOfSources } from "./sources";

const MAX_DIRECTORIES = 200;
/** A profile can read any file, so an answer is also renewed, in the background, once it is this old. */
const RENEW_MS = 5 * 60_000;
const RETRY_MS = 15_000;

export interface LoginEnvironment {
  /** What the profile adds to the server's environment, or changes in it. */
  variables: Record<string, string>;
  /** Why there are none. */
  warning?: string;
}

interface Entry {
  stamp: string;
  answer: Promise<LoginEnvironment>;
  renewAt: number;
}

const entries = new LRUCache<string, Entry>({ max: MAX_DIRECTORIES });

/** What a terminal in `directory` would have. It never fails, and waits for a profile only so long. */
export function loginEnvironmentIn(directory: string): Promise<LoginEnvironment> {
  const stamp = stampOfSources(directory);
  let entry = entries.get(directory);
  if (entry?.stamp !== stamp) entry = newEntry(directory, stamp);
  else if (performance.now() > entry.renewAt) void renew(directory, entry);

  entries.set(directory, entry);
  return entry.answer;
}

function newEntry(directory: string, stamp: string): Entry {
  const entry: Entry = { stamp, answer: resolveIn(directory), renewAt: Infinity };
  void entry.answer.then((answer) => (entry.renewAt = renewalTimeOf(answer)));
  return entry;
}

async function renew(directory: string, entry: Entry): Promise<void> {
  entry.renewAt = Infinity;
  const answer = await resolveIn(directory);
  // One slow moment of the box must not cost later runs their toolchain.
  if (!answer.warning) entry.answer = Promise.resolve(answer);
  entry.renewAt = renewalTimeOf(answer);
}

function renewalTimeOf({ warning }: LoginEnvironment): number {
  return performance.now() + (warning ? RETRY_MS : RENEW_MS);
}

async function resolveIn(directory: string): Promise<LoginEnvironment> {
  const inherited = inheritedEnvironment();
  try {
    const found = await askShell(directory, inherited);
    // Debian's /etc/profile sets PATH afresh.
    const all = Object.entries({ ...found, PATH: mergePaths(found.PATH, inherited.PATH) });
    const changed = all.filter(
      ([name, value]) => value !== inherited[name] && name !== RESOLVING && !isOfOneShell(name),
    );
    return { variables: Object.fromEntries(changed) };
  } catch (error) {
    const missing = "so the variables and PATH entries that it sets are missing";
    if (error instanceof ProfileError) {
      const fix = `Make it skip that step when ${RESOLVING} is set.`;
      return {
        variables: {},
        warning: `The profile of ${loginShell()} ${error.message}, ${missing}. ${fix}`,
      };
    }
    // Nothing was waited for, so the next launch can try again.
    entries.delete(directory);
    // Nothing else can start there either, and that failure says why.
    if (directoryProblem(directory)) return { variables: {} };
    const cause = whyNotStarted({ program: loginShell(), directory }, error);
    return { variables: {}, warning: `The login shell could not be started, ${missing}. ${cause}` };
  }
}

import { PortholeError } from "../../kernel/errors";
import type { CallContext } from "../../kernel/tool";
import { resolveTyped } from "../../store/typed-path";
import { isWithin, realOrSame } from "../../system/paths";
import type { Ides } from "../ides/plugin";
import { type Folder, withRealPaths } from "./paths";
import type { Abilities, LiveEditor } from "./provider";

/** A JVM that is stopped must not hold up a call that is meant for another IDE. */
const FOLDERS_WAIT_MS = 2000;

const LACKS: Record<keyof Abilities, string> = {
  editors: "has no editors that Porthole can reach",
  code: "does not tell Porthole about its code",
  commands: "has no commands that Porthole can reach",
};

export interface Wish {
  ide_id?: string;
  path?: string;
}

export interface Chosen<Ability extends keyof Abilities> {
  ide: LiveEditor;
  able: Abilities[Ability];
  folders: () => Promise<Folder[]>;
}

interface Candidate {
  ide: LiveEditor;
  folders: Folder[];
}

interface Options {
  /** For a tool that shows no code, or that asks a person by itself. */
  withoutLeave?: boolean;
  /** For a tool whose outcome does not depend on the IDE's project. */
  anyProject?: boolean;
}

/** Finds the IDE that a call is meant for. */
export class Chooser {
  constructor(
    private readonly live: () => LiveEditor[],
    private readonly ides: Ides,
  ) {}

  async ask<Ability extends keyof Abilities, Answer extends object>(
    ability: Ability,
    wish: Wish,
    call: CallContext,
    work: (chosen: Chosen<Ability>) => Promise<Answer>,
    { withoutLeave, anyProject }: Options = {},
  ): Promise<Answer & { ide_id: string }> {
    const ide = wish.ide_id
      ? this.live().find(({ id }) => id === wish.ide_id)
      : await this.#choose(ability, wish, call, anyProject);
    const abilities: Partial<Abilities> | undefined = ide;
    const able = abilities?.[ability];
    if (!ide || !able) throw await this.#refusal(ability, wish, ide);
    if (!withoutLeave) await this.ides.admit(ide.id, call);
    try {
      const folders = async (): Promise<Folder[]> => withRealPaths(await ide.folders(call.signal));
      return { ...(await work({ ide, able, folders })), ide_id: ide.id };
    } catch (error) {
      if (!(error instanceof PortholeError) || error.code !== "conflict") throw error;
      // Only asking a JVM shows that there is no IDE in it.
      const others = await this.#candidates(ability);
      if (others.some((other) => other.ide.id === ide.id)) throw error;
      throw error.withHint(whoCan(others));
    }
  }

  async #choose(
    ability: keyof Abilities,
    { path }: Wish,
    { project }: CallContext,
    anyProject = false,
  ): Promise<LiveEditor> {
    const all = await this.#candidates(ability);
    const holders = path ? await innermost(all, resolveTyped(project, path)) : [];
    const ofProject = await forProject(holders.length > 0 ? holders : all, project);
    const matches = [ofProject, holders, anyProject ? all : []].find((some) => some.length > 0) ?? [];
    const [first, second] = matches;
    if (first && !second) return first.ide;
    if (second)
      throw new PortholeError("conflict", `Give the ide_id of one of these: ${listed(matches)}.`, {
        forPeople: "Several attached IDEs have this open.",
      });
    const advice = all.length > 0 ? "Give an ide_id. " : "";
    throw new PortholeError("not_found", `No attached IDE has ${project} open.`, {
      hint: advice + whoCan(all),
    });
  }

  async #refusal(ability: keyof Abilities, { ide_id }: Wish, ide?: LiveEditor): Promise<PortholeError> {
    const hint = whoCan(await this.#candidates(ability));
    if (ide) return new PortholeError("conflict", `${ide.name} ${LACKS[ability]}.`, { hint });
    const cause =
      `No running IDE is attached as ${JSON.stringify(ide_id)}. It may have ended or been detached, ` +
      "and neither an install on disk nor Porthole itself can answer this.";
    return new PortholeError("not_found", cause, { hint });
  }

  async #candidates(ability: keyof Abilities): Promise<Candidate[]> {
    const signal = AbortSignal.timeout(FOLDERS_WAIT_MS);
    const asked = this.live()
      .filter((ide) => ide[ability])
      .map(async (ide) => ({ ide, folders: await withRealPaths(await ide.folders(signal)) }));
    return (await Promise.allSettled(asked)).flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  }
}

/** Those whose folder around `path` is the deepest. */
async function innermost(candidates: Candidate[], path: string): Promise<Candidate[]> {
  const real = await realOrSame(path);
  const depthOf = ({ folders }: Candidate): number =>
    Math.max(
      0,
      ...folders.map((one) => (isWithin(real, one.real) || isWithin(path, one.path) ? one.real.length : 0)),
    );
  const deepest = Math.max(1, ...candidates.map(depthOf));
  return candidates.filter((candidate) => depthOf(candidate) === deepest);
}

/** An IDE that holds the whole project is a better match than one that has a part of it open. */
async function forProject(candidates: Candidate[], project: string): Promise<Candidate[]> {
  const around = await innermost(candidates, project);
  if (around.length > 0) return around;
  const real = await realOrSame(project);
  return candidates.filter(({ folders }) =>
    folders.some((one) => isWithin(one.real, real) || isWithin(one.path, project)),
  );
}

function listed(candidates: Candidate[]): string {
  const where = (folders: Folder[]): string => folders.map(({ path }) => path).join(" and ") || "no folder";
  return candidates.map(({ ide, folders }) => `${ide.id} (${ide.name}, on ${where(folders)})`).join(", ");
}

function whoCan(candidates: Candidate[]): string {
  if (candidates.length > 0) return `These can answer: ${listed(candidates)}.`;
  return "None that can answer is attached now. A window of VS Code can: see ide_list_running, and ide_attach.";
}

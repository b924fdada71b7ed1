/**
 * What the extension host knows and its API does not tell: who registered a command, and what woke an extension.
 * It only reads. Builds rename private fields, so each part is recognised by its public members.
 */
import { commands } from "vscode";
import { objectsCapturedBy } from "./closure";

type Fields = Record<string, unknown>;

export interface Waking {
  event: string;
  /** The extension that the event was meant for. */
  origin?: string;
}

export class Internals {
  static #found?: Promise<Internals | undefined>;

  private constructor(
    private readonly commandService: Fields,
    private readonly activator: Fields,
  ) {}

  /** Looks once, when first asked. Undefined in an editor that is built otherwise. */
  static find(): Promise<Internals | undefined> {
    Internals.#found ??= objectsCapturedBy(commands.registerCommand)
      .then((services) => {
        const commandService = services.find(having("registerApiCommand"));
        const extensionService = services.find(having("getExtensionExports"));
        const activator = Object.values(extensionService ?? {}).find(having("getActivatedExtension"));
        return commandService && activator && new Internals(commandService, activator);
      })
      .catch(() => undefined);
    return Internals.#found;
  }

  /** For each command that an extension of this host has registered, that extension's id. */
  commandOwners(): Map<string, string> {
    const owners = new Map<string, string>();
    for (const [command, handler] of entriesIn(this.commandService)) {
      const owner = having("callback")(handler) ? idOfDescription(handler.extension) : undefined;
      if (owner) owners.set(command, owner);
    }
    return owners;
  }

  /** By id, each extension whose activation has begun. */
  wakings(): Map<string, Waking> {
    const wakings = new Map<string, Waking>();
    for (const [id, operation] of Object.values(this.activator).flatMap(entriesIn)) {
      const reason = having("wait")(operation) && Object.values(operation).find(having("activationEvent"));
      if (reason)
        wakings.set(id, { event: String(reason.activationEvent), origin: idOf(reason.extensionId) });
    }
    return wakings;
  }

  /** By id, the manifests of the extensions in all of the window's hosts. */
  manifests(): Map<string, Fields> {
    const descriptions = Object.values(this.activator)
      .filter(having("getAllExtensionDescriptions"))
      .flatMap((registry) => (registry as Registry).getAllExtensionDescriptions());
    return new Map(descriptions.map((description) => [idOfDescription(description) ?? "", description]));
  }
}

type Registry = { getAllExtensionDescriptions(): Fields[] };

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

const having =
  (member: string) =>
  (value: unknown): value is Fields =>
    isObject(value) && member in value;

/** Of all the maps among an object's fields. */
function entriesIn(owner: unknown): [string, unknown][] {
  const maps = isObject(owner) ? Object.values(owner).filter((field) => field instanceof Map) : [];
  return maps.flatMap((map) => [...(map as Map<string, unknown>)]);
}

function idOf(identifier: unknown): string | undefined {
  return having("value")(identifier) ? String(identifier.value).toLowerCase() : undefined;
}

function idOfDescription(description: unknown): string | undefined {
  return isObject(description) ? idOf(description.identifier) : undefined;
}

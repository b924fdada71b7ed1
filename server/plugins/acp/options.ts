import type { SessionConfigOption, SessionModeState } from "@agentclientprotocol/sdk";
import { type ChatControls, type ChatHost, EngineError } from "../agents/plugin";

/** The id under which an agent's modes are offered, if it has no config options. */
export const MODE_OPTION = "acp.mode";
/** Setting one option, such as the model, may reset another or change what it offers. */
const PASSES = 2;

type Options = NonNullable<ChatControls["options"]>;
type Option = Options[number];

interface Reported {
  modes?: SessionModeState | null;
  configOptions?: SessionConfigOption[] | null;
}

/** A chat's mode, model and other options. What the chat shows is what a prompt runs under. */
export class SessionOptions {
  #reported: Reported = {};
  /** What the chat showed before this process of the agent started, which may not be in force yet. */
  #owed: Options = [];

  constructor(private readonly host: ChatHost) {}

  /** For a new process, which starts with its own defaults. */
  beginProcess(): void {
    this.#owed = this.host.options;
    this.#reported = {};
  }

  take(reported: Reported): void {
    this.#reported = { modes: reported.modes ?? this.#reported.modes, configOptions: reported.configOptions };
    this.#offer();
  }

  takeMode(currentModeId: string): void {
    const { modes, configOptions } = this.#reported;
    if (modes) this.take({ modes: { ...modes, currentModeId }, configOptions });
  }

  /** A person has set it, and has thereby seen which options are gone. */
  noteChoice(id: string): void {
    this.#owed = this.#owed.filter((owed) => owed.id !== id && this.#inForce(owed.id));
    this.#offer();
  }

  /** Puts the chat's values in force again, or throws. */
  async restore(set: (id: string, value: Option["value"]) => Promise<void>): Promise<void> {
    const isUnmet = ({ id, value }: Option): boolean => this.#inForce(id)?.value !== value;
    for (let pass = 0; pass < PASSES; pass += 1) {
      for (const owed of this.#owed)
        if (this.#inForce(owed.id) && isUnmet(owed)) await set(owed.id, owed.value);
    }
    const unmet = this.#owed.filter(isUnmet).map(describe);
    if (unmet.length > 0) {
      throw new EngineError(
        `The message was not sent, because the agent could not be set back to ${unmet.join(" and ")}. Choose its options again, or start a new chat.`,
      );
    }
    this.#owed = [];
  }

  #inForce(id: string): Option | undefined {
    return toOptions(this.#reported).find((option) => option.id === id);
  }

  #offer(): void {
    const offered = toOptions(this.#reported).map((option) => {
      const owed = this.#owed.find(({ id }) => id === option.id);
      return owed ? { ...option, value: owed.value } : option;
    });
    this.host.offer({ options: [...offered, ...this.#owed.filter(({ id }) => !this.#inForce(id))] });
  }
}

function describe({ name, value, choices }: Option): string {
  return `${name}: ${choices?.find(({ id }) => id === value)?.name ?? value}`;
}

function toOptions({ modes, configOptions }: Reported): Options {
  return configOptions?.length ? configOptions.map(toOption) : modeOptions(modes);
}

function toOption(option: SessionConfigOption): Option {
  const { id, name, description, currentValue: value } = option;
  const choices =
    option.type === "select"
      ? option.options.flatMap((entry) => ("group" in entry ? entry.options : entry))
      : undefined;
  const listed = choices?.map((choice) => ({
    id: choice.value,
    name: choice.name,
    description: choice.description ?? undefined,
  }));
  return { id, name, description: description ?? undefined, value, choices: listed };
}

function modeOptions(modes: SessionModeState | null | undefined): Options {
  if (!modes) return [];
  const choices = modes.availableModes.map(({ id, name, description }) => ({
    id,
    name,
    description: description ?? undefined,
  }));
  return [{ id: MODE_OPTION, name: "Mode", value: modes.currentModeId, choices }];
}

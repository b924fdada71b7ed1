/** From the fewest rights to the most. */
export const ROLES = ["viewer", "operator", "admin"] as const;
export const CALLER_KINDS = ["person", "agent", "share"] as const;

export type Role = (typeof ROLES)[number];
export type CallerKind = (typeof CALLER_KINDS)[number];

export interface Resource {
  type: string;
  id: string;
}

export interface AccountKeeper {
  /** What users call it. */
  name: string;
  /** How its users do what is for this server's own accounts. */
  advice: string;
}

export interface Caller {
  user_id: string;
  /** A person's name, or the label of an agent's token. */
  name: string;
  role: Role;
  kind: CallerKind;
  credential_id: string;
  /** When present, the only resources that this caller may touch. */
  scope?: readonly Resource[];
  /** Present if the caller's account is kept by another server. */
  keeper?: AccountKeeper;
}

/** What it takes to do something. */
export interface Action {
  role: Role;
  peopleOnly?: boolean;
  /** It concerns this server's own accounts, so those whose account is kept elsewhere may not do it. */
  localOnly?: boolean;
  /** It shows nothing beyond the caller's scope by itself, so it needs no resource to be named. */
  withinScope?: boolean;
}

export type Can = (caller: Caller, action: Action, resource?: Resource) => boolean;

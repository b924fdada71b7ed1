/** What passes between the extension host's thread and the relay's, besides the protocol itself. */

export interface RelayData {
  companionPath: string;
}

export const CONNECTION_NOTICE = "connection";

export interface ConnectionNotice {
  /** Absent while Porthole is away. */
  home?: string;
}

import * as wire from "./wire";

/** Why a session ended or never began. The client finds "Unreachable" and "OtherGame"; the server sends the rest. */
export type Reason = keyof typeof wire.Reason | "Unreachable" | "OtherGame";

export interface Goodbye {
  readonly reason: Reason;
  /** For a person to read. */
  readonly text: string;
  /** The server keeps the session, and the client will try to resume it. */
  readonly resumable: boolean;
}

/** What the server sent cannot be used. It ends the session. */
export class ProtocolError extends Error {
  constructor(
    message: string,
    readonly reason: Reason = "BadMessage",
  ) {
    super(message);
  }
}

export function malformed(what: string): never {
  throw new ProtocolError(`the server sent ${what}`);
}

export function unreachable(text: string): Goodbye {
  return { reason: "Unreachable", text, resumable: true };
}

export function readGoodbye(goodbye: wire.Goodbye): Goodbye {
  const reason = (wire.Reason[goodbye.reason()] as Reason | undefined) ?? "Unknown";
  return { reason, text: goodbye.text() ?? "", resumable: goodbye.resumable() };
}

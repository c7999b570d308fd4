import { Client } from "./client";
import { driver } from "./driver";
import { type ListedRoom, type Matchmaking, readRooms } from "./matchmaking";
import type { ClientOptions } from "./options";

export interface ListOptions extends Pick<ClientOptions, "token" | "WebSocket" | "crypto"> {
  /** Values that a room's options or its listing must have. */
  filter?: Record<string, string | number | boolean | bigint>;
}

/** A server's public rooms, those with a free seat first. Fails with the goodbye as its cause. */
export async function listRooms(url: string, { filter, ...options }: ListOptions = {}): Promise<ListedRoom[]> {
  const client = new Client(url, { ...options, match: { kind: "list", options: filter } as unknown as Matchmaking });
  await new Promise<void>((resolve) => client.on("state", (state) => state === "closed" && resolve()));
  if (client.goodbye?.reason !== "Left") throw new Error(client.goodbye?.text, { cause: client.goodbye });
  return readRooms(client[driver].core.handle);
}

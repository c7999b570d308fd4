import type { Client } from "../lib";
import { byId, make, part, patchChildren, setText } from "../shared/dom";
import { count } from "../shared/format";
import { poll } from "../shared/poll";

const refreshMs = 3000;
const timeoutMs = 5000;
const maxListed = 200;

interface Room {
  name: string;
  players: number;
}

/** Keeps the list of rooms, and the count of players in this one, up to date. */
export function showRooms(client: Client): void {
  const refresh = poll(refreshMs, async () => {
    const unreachable = client.state !== "playing" && client.goodbye?.reason === "Unreachable";
    const rooms = unreachable ? [] : await fetchRooms();
    const current = rooms.find(({ name }) => name === client.welcome?.room);
    setText(part("players"), current ? count(current.players) : "–");
    patchChildren(
      part("rooms"),
      rooms.slice(0, maxListed).map((room) => linkTo(room, room === current)),
    );
  });
  client.on("welcome", ({ room }) => {
    setText(part("room"), room);
    refresh();
  });
}

/** The server makes a room when somebody first joins it. */
export function offerNewRoom(): void {
  part("new-room").addEventListener("submit", (event) => {
    event.preventDefault();
    location.assign(addressOf(byId("room-name", HTMLInputElement).value));
  });
}

/** None if the server does not answer, which the connection's own status reports. */
async function fetchRooms(): Promise<Room[]> {
  try {
    const response = await fetch("rooms", { cache: "no-store", signal: AbortSignal.timeout(timeoutMs) });
    return ((await response.json()) as { rooms?: Room[] }).rooms ?? [];
  } catch {
    return [];
  }
}

function addressOf(room: string): string {
  return `?room=${encodeURIComponent(room)}${location.hash}`;
}

function linkTo({ name, players }: Room, current: boolean): HTMLElement {
  const link = make("a", current ? "current" : "", name, make("span", "", `${count(players)} playing`));
  link.href = addressOf(name);
  return link;
}

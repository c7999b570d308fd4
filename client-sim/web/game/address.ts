// What the page's own address says.
export const mainRoom = "main";
/** Empty for the token's room, or else main. */
export const wantedRoom = (new URLSearchParams(location.search).get("room") ?? "").trim();
export const token = (new URLSearchParams(location.hash.slice(1)).get("token") ?? "").trim();

export const roomNameRule = "A room's name has 1 to 32 letters, digits, - and _.";

export function isRoomName(name: string): boolean {
  return /^[\w-]{1,32}$/.test(name);
}

export function addressOf(room: string): string {
  return `?room=${encodeURIComponent(room)}${location.hash}`;
}

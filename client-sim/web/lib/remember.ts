// The option `remember`, which makes a reloaded page the same player.
//
// The session is in sessionStorage only while the page is hidden or gone. A phone may discard a hidden page without a
// word. And a tab that is duplicated gets a copy of the storage, with which it would take the player over.
import type { Client } from "./client";

/** Takes the session out of the storage. */
export function recall(key: string): string | null {
  if (typeof document === "undefined") throw new TypeError("the option remember is for pages; use session elsewhere");
  return withStorage((storage) => {
    const session = storage.getItem(key);
    storage.removeItem(key);
    return session;
  });
}

export function remember(client: Client, key: string): void {
  let isGone = false;
  const store = (event?: Event) => {
    if (event?.type === "pagehide" || event?.type === "pageshow") isGone = event.type === "pagehide";
    const hasSession = client.state === "playing" || client.state === "resuming";
    withStorage((storage) =>
      hasSession && (isGone || document.hidden)
        ? storage.setItem(key, client.exportSession())
        : storage.removeItem(key),
    );
  };
  // A closed client has no listeners, so that it can be collected.
  const follow = () => {
    const change = client.state === "closed" ? removeEventListener : addEventListener;
    for (const name of ["pagehide", "pageshow", "visibilitychange"]) change(name, store);
    store();
  };
  client.on("state", follow);
  follow();
}

/** A browser that is set to keep no data throws. The game then works, though a reload is another player. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | null {
  try {
    return use(sessionStorage);
  } catch (error) {
    if (error instanceof DOMException) return null;
    throw error;
  }
}

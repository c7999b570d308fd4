import { part } from "../shared/dom";
import type { RoomApi } from "./api";

/** What the parts of the page share, for one life of one room. */
export interface Scope {
  readonly api: RoomApi;
  /** It is aborted when another room or life is shown. */
  readonly signal: AbortSignal;
  /** The one whose eyes the page looks through. */
  readonly player: number | undefined;
  /** Does what the user has asked. It shows a failure, and then has everything refreshed. */
  act(action: () => unknown): void;
  watch(id: number, from: "map" | "elsewhere"): void;
  find(text: string): void;
  choosePlayer(player: number | undefined): void;
}

export function on(scope: Scope, id: string, type: string, action: () => unknown): void {
  const listener = (event: Event) => {
    event.preventDefault();
    scope.act(action);
  };
  part(id).addEventListener(type, listener, { signal: scope.signal });
}

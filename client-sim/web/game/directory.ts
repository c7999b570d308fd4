import { poll } from "../shared/poll";
import { token } from "./address";

const refreshMs = 2000;
const timeoutMs = 5000;

export interface ListedRoom {
  name: string;
  players: number;
}

/** What the server offers to this page, with its token. */
export interface Offer {
  can_join: boolean;
  /** The one room that the token is for. */
  only_room: string | null;
  recording: boolean;
  rooms: ListedRoom[];
}

/** Keeps asking the server what can be joined, so that the page offers nothing else. */
export class Directory {
  /** Nothing while the server does not answer. */
  offer: Offer | undefined;
  /** It lasts while the server is away. */
  isRecording = false;

  private readonly listeners: (() => void)[] = [];
  private readonly refresh = poll(refreshMs, async () => {
    this.offer = await fetchOffer();
    this.isRecording = this.offer?.recording ?? this.isRecording;
    for (const listener of this.listeners) listener();
  });

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** For when what it knows may be wrong by now. */
  askAgain(): void {
    this.offer = undefined;
    this.refresh();
  }
}

async function fetchOffer(): Promise<Offer | undefined> {
  try {
    const headers: HeadersInit = token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {};
    const response = await fetch("rooms", { headers, cache: "no-store", signal: AbortSignal.timeout(timeoutMs) });
    return (await response.json()) as Offer;
  } catch {
    return undefined;
  }
}

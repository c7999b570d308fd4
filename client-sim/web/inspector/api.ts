// The admin port's JSON routes.
const timeoutMs = 10_000;

export interface System {
  name: string;
  /** Since the room opened. */
  seconds: number;
  children?: System[];
}

export interface NamedSet {
  name: string;
  size: number;
}

export interface Context {
  name: string;
  entities: number;
  groups: NamedSet[];
  collectors: NamedSet[];
}

export interface Room {
  name: string;
  game: string;
  tick: number;
  tick_rate: number;
  paused: boolean;
  clients: number;
  entities: number;
  features: System[];
  contexts: Context[];
  /** Oldest first. */
  tick_ms: number[];
}

export type ClientInfo = { player: number; account: string; commands: number } & (
  | { connected: false }
  | {
      connected: true;
      address: string;
      round_trip_ms: number;
      loss: number;
      bytes_sent: number;
      bytes_received: number;
      /** Once it has sent any. */
      inputs?: { due: number; missed: number; buffer_ticks: number };
    }
);

export interface Entity {
  id: number;
  components: Record<string, object>;
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function call<Result>(path: string, method = "GET"): Promise<Result> {
  // Not the document's own base, which may hold the name and password that fetch() refuses.
  const url = new URL(`api/rooms${path}`, location.origin + location.pathname);
  const response = await fetch(url, { method, cache: "no-store", signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
    throw new ApiError("the server does not answer", 0);
  });
  if (response.ok) return (await response.json()) as Result;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(body.error ?? `the server answered ${response.status}`, response.status);
}

export function listRooms(): Promise<{ name: string }[]> {
  return call("");
}

export class RoomApi {
  private readonly path: string;

  constructor(readonly name: string) {
    this.path = `/${encodeURIComponent(name)}`;
  }

  room(): Promise<Room> {
    return call(this.path);
  }

  clients(offset: number, limit: number): Promise<{ total: number; clients: ClientInfo[] }> {
    return call(`${this.path}/clients?offset=${offset}&limit=${limit}`);
  }

  /** One request looks at only so many entities, so a page may be short or empty and still have a next. */
  search(
    text: string,
    offset: number,
    limit: number,
  ): Promise<{ total: number; next_offset: number | null; entities: Entity[] }> {
    return call(`${this.path}/entities?offset=${offset}&limit=${limit}&search=${encodeURIComponent(text)}`);
  }

  entity(id: number): Promise<Entity> {
    return call(`${this.path}/entities/${id}`);
  }

  drive(action: "pause" | "resume" | "step"): Promise<unknown> {
    return call(`${this.path}/${action}`, "POST");
  }
}

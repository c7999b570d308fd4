// The admin port's routes.
import type { Area, ClientInfo, ComponentInfo, Costs, Room, SearchPage, Survey, WatchedEntity } from "./types";

const timeoutMs = 10_000;
const tokenKey = "admin token";

type Query = Partial<Record<string, string | number>>;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if there was no answer. */
    readonly status: number,
    /** That of an answer from the room itself. */
    readonly tick?: number,
  ) {
    super(message);
  }
}

/** It is kept for as long as the tab. */
export const adminToken = {
  get: (): string => sessionStorage.getItem(tokenKey) ?? "",
  set: (token: string): void => sessionStorage.setItem(tokenKey, token),
};

/** A ulong can be too large for a number. */
function keepWhole(_key: string, value: unknown, { source = "" }: { source?: string } = {}): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

async function call(path: string, query: Query = {}, method = "GET"): Promise<string> {
  // Not the document's own base, which may hold the name and password that fetch() refuses.
  const url = new URL(`api/rooms${path}`, location.origin + location.pathname);
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  url.search = given.map(([name, value]) => `${name}=${encodeURIComponent(value ?? "")}`).join("&");
  // A header holds bytes. An empty token is sent too, which keeps the browser from asking for a password itself.
  const headers = { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(adminToken.get()))}` };
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, { method, headers, cache: "no-store", signal: AbortSignal.timeout(timeoutMs) });
    text = await response.text();
  } catch {
    throw new ApiError("the server does not answer", 0);
  }
  if (response.ok) return text;
  const isOurs = response.headers.get("Content-Type") === "application/json";
  const body = (isOurs ? JSON.parse(text) : {}) as { error?: string; tick?: number };
  throw new ApiError(body.error ?? `the server answered ${response.status}`, response.status, body.tick);
}

export async function listRooms(): Promise<{ name: string }[]> {
  return JSON.parse(await call("")) as { name: string }[];
}

/** One life of one room. Once it is closed, no call of it ever ends, so that no late answer is shown. */
export class RoomApi {
  private life: string | undefined;
  private isClosed = false;

  constructor(readonly name: string) {}

  close(): void {
    this.isClosed = true;
  }

  /** The first call settles the life. For another, every call fails with the status 410. */
  async room(): Promise<Room> {
    const room = await this.get<Room>("", {}, keepWhole);
    this.life ??= room.life;
    return room;
  }

  components(): Promise<ComponentInfo[]> {
    return this.get("/components");
  }

  clients(query: Query): Promise<{ total: number; troubled: number; clients: ClientInfo[] }> {
    return this.get("/clients", query);
  }

  costs(player?: number): Promise<Costs> {
    return this.get("/costs", { player }, keepWhole);
  }

  map(area: Partial<Area>, player?: number): Promise<Survey> {
    return this.get("/map", { ...area, player });
  }

  /** One request looks at only so many entities, so a page may be short or empty and still have a next. */
  search(search: string, after: number, limit: number): Promise<SearchPage> {
    return this.get("/entities", { search, after, limit });
  }

  entity(id: number, player?: number): Promise<WatchedEntity> {
    return this.get(`/entities/${id}`, { player }, keepWhole);
  }

  async post(path: string, query: Query = {}): Promise<void> {
    await this.call(path, query, "POST");
  }

  private async get<Result>(path: string, query: Query = {}, reviver?: typeof keepWhole): Promise<Result> {
    return JSON.parse(await this.call(path, query, "GET"), reviver) as Result;
  }

  private async call(path: string, query: Query, method: string): Promise<string> {
    try {
      return await call(`/${encodeURIComponent(this.name)}${path}`, { ...query, life: this.life }, method);
    } finally {
      if (this.isClosed) await new Promise(() => undefined);
    }
  }
}

import { byId, part, setText } from "../shared/dom";
import { poll } from "../shared/poll";
import { RoomApi } from "./api";
import type { Freshness } from "./banner";
import { Clients } from "./clients";
import { showContexts } from "./contexts";
import { CostTables } from "./costs";
import { TickGraph } from "./graph";
import { WorldMap } from "./map";
import { Menu } from "./menu";
import { Replay } from "./replay";
import { type Scope, on } from "./scope";
import { Search } from "./search";
import { showSummary } from "./summary";
import type { Player, Room } from "./types";
import { Watch } from "./watch";

const refreshMs = 500;
/** Besides the ticks that answers wait for. */
const staleMs = 2000;

export interface Listener {
  /** With the error, if it failed. */
  refreshed(error?: unknown): void;
  /** Something that the user asked for has failed. */
  complain(error: unknown): void;
}

/** Everything that is shown of one life of one room. It begins with a page that has nothing of any other. */
export class RoomView implements Scope {
  readonly api: RoomApi;
  readonly signal: AbortSignal;
  player: number | undefined;

  private readonly life = new AbortController();
  private readonly map: WorldMap;
  private readonly watched: Watch;
  private readonly search: Search;
  private readonly clients: Clients;
  private readonly costs: CostTables;
  private readonly graph: TickGraph;
  private readonly replay: Replay;
  private readonly players: Menu;
  private readonly refreshSoon: () => void;
  private room: Room | undefined;
  private answeredAt: number | undefined;

  constructor(
    name: string,
    private readonly listener: Listener,
  ) {
    for (const element of document.querySelectorAll("[data-empty]"))
      setText(element, element.getAttribute("data-empty") ?? "");
    this.api = new RoomApi(name);
    this.signal = this.life.signal;
    this.watched = new Watch(this);
    this.map = new WorldMap(this, this.watched);
    this.search = new Search(this);
    this.clients = new Clients(this);
    this.costs = new CostTables(this);
    this.graph = new TickGraph(this.signal);
    this.replay = new Replay(this);
    const choose = (value: string) => this.choosePlayer(Number(value) || undefined);
    this.players = new Menu("player", (player) => `Player ${player}`, choose, this.signal);
    on(this, "pause", "click", () => this.api.post(this.room?.paused ? "/resume" : "/pause"));
    on(this, "step", "click", () => this.api.post("/step"));
    const refresh = () =>
      this.refresh().then(
        () => listener.refreshed(),
        (error: unknown) => listener.refreshed(error),
      );
    this.refreshSoon = poll(refreshMs, refresh, this.signal);
  }

  get freshness(): Freshness {
    const ticksPerSecond = (this.room?.tick_rate ?? 30) * (this.room?.recording?.speed ?? 1);
    const { answeredAt, map } = this;
    return {
      answeredAt: answeredAt && Math.min(answeredAt, map.answeredAt ?? answeredAt),
      limitMs: staleMs + 2000 / Math.max(1, ticksPerSecond),
    };
  }

  close(): void {
    this.life.abort();
    this.api.close();
  }

  act(action: () => unknown): void {
    Promise.resolve()
      .then(action)
      .catch((error: unknown) => this.listener.complain(error))
      .finally(() => {
        this.refreshSoon();
        this.map.refreshSoon();
      });
  }

  watch(id: number, from: "map" | "elsewhere"): void {
    this.act(async () => {
      await this.watched.follow(id);
      if (from === "map") return;
      this.map.bringWatchedIntoSight();
      part("watch-part").scrollIntoView({ block: "nearest" });
    });
  }

  find(text: string): void {
    byId("query", HTMLInputElement).value = text;
    part("search-part").scrollIntoView({ block: "nearest" });
    this.act(() => this.search.begin());
  }

  choosePlayer(player: number | undefined): void {
    this.player = player;
    this.costs.startAfresh();
    this.act(() => this.showPlayers());
  }

  private async refresh(): Promise<void> {
    if (!this.room) await this.begin();
    const [room] = await Promise.all([
      this.api.room(),
      this.clients.refresh(),
      this.watched.refresh(),
      this.costs.refresh(),
    ]);
    this.show(room);
  }

  /** The room's first answer settles which life all other requests are for. */
  private async begin(): Promise<void> {
    const room = await this.api.room();
    this.watched.begin(await this.api.components(), room);
    this.show(room);
    this.map.begin();
    this.act(() => this.search.begin());
  }

  private show(room: Room): void {
    this.room = room;
    this.answeredAt = performance.now();
    showSummary(room);
    showContexts(room.contexts);
    this.graph.show(room);
    this.costs.show(room);
    this.replay.show(room);
    this.showPlayers();
  }

  /** The others are chosen from the pages of clients. */
  private showPlayers(): void {
    const listed: Player[] = [...(this.room?.recording?.players ?? []), ...this.clients.listed];
    const choices = listed
      .sort((a, b) => a.player - b.player)
      .map(({ player, account }) => ({ value: String(player), label: `Player ${player} ${account}`.trim() }));
    this.players.show([{ value: "", label: "The server" }, ...choices], String(this.player ?? ""));
  }
}

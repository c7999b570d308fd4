import { byId, setText } from "../shared/dom";
import { RoomApi } from "./api";
import { Clients } from "./clients";
import { showContexts } from "./contexts";
import { Search } from "./search";
import { showSummary } from "./summary";
import { Systems } from "./systems";
import { Watch } from "./watch";

/** Everything shown of one room. Once it is closed, answers that were on their way are dropped. */
export class RoomView {
  readonly api: RoomApi;
  readonly clients: Clients;
  paused = false;
  search: Search | undefined;

  private readonly life = new AbortController();
  private readonly systems = new Systems();
  private readonly watch: Watch;

  constructor(
    name: string,
    private readonly refreshSoon: () => void,
  ) {
    this.api = new RoomApi(name);
    this.clients = new Clients(this.api, this.life.signal);
    this.watch = new Watch(this.api, this.life.signal);
  }

  close(): void {
    this.life.abort();
    this.search?.cancel();
  }

  async refresh(): Promise<void> {
    await Promise.all([this.refreshRoom(), this.clients.refresh(), this.watch.refresh()]);
  }

  async find(text: string): Promise<void> {
    this.search?.cancel();
    this.search = new Search(this.api, text, (id) => {
      this.watch.follow(id);
      this.refreshSoon();
    });
    await this.search.findMore();
  }

  private async refreshRoom(): Promise<void> {
    const room = await this.api.room();
    if (this.life.signal.aborted) return;
    this.paused = room.paused;
    const pause = byId("pause", HTMLButtonElement);
    pause.disabled = false;
    setText(pause, room.paused ? "Resume" : "Pause");
    byId("step", HTMLButtonElement).disabled = !room.paused;
    showSummary(room);
    showContexts(room.contexts);
    this.systems.show(room);
  }
}

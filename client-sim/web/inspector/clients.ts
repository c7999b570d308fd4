import { make, part, setText } from "../shared/dom";
import { bytes, count } from "../shared/format";
import { type Scope, on } from "./scope";
import { type Cell, fillTable, linkButton, onLink, row } from "./table";
import type { ClientInfo, ConnectedClient, Trouble } from "./types";

const pageSize = 50;

/** Each with what the server sorts it by, if it can. */
const columns = [
  ["Player", "player"],
  ["Trouble", "trouble"],
  ["Ping", "round_trip"],
  ["Loss", "loss"],
  ["Sending"],
  ["Sent", "bytes_sent"],
  ["Received", "bytes_received"],
  ["Commands", "commands"],
  ["Address"],
];
const inputColumns = [["Inputs missed", "inputs_missed"], ["Input buffer"]];
const troubleNames: Record<Trouble, string> = {
  round_trip: "high ping",
  loss: "loss",
  inputs_missed: "late inputs",
  behind: "cannot keep up",
};

/** One page of a room's clients, at first with the worst on top. */
export class Clients {
  listed: ClientInfo[] = [];

  private listedAt = 0;
  private offset = 0;
  private sort = "trouble";

  constructor(private readonly scope: Scope) {
    const turnPage = (by: number) => (this.offset = Math.max(0, this.offset + by * pageSize));
    on(scope, "previous-clients", "click", () => turnPage(-1));
    on(scope, "next-clients", "click", () => turnPage(1));
    onLink("clients", "sort", scope.signal, (sort) => scope.act(() => ([this.sort, this.offset] = [sort, 0])));
    onLink("clients", "player", scope.signal, (player) => {
      scope.choosePlayer(Number(player));
      part("map-part").scrollIntoView({ block: "nearest" });
    });
  }

  async refresh(): Promise<void> {
    const { offset, sort } = this;
    const { total, troubled, clients } = await this.scope.api.clients({ offset, sort, limit: pageSize });
    if (offset >= total) this.offset = 0;
    const now = performance.now();
    const hasInputs = clients.some((client) => client.connected && client.inputs);
    const headings = [...columns, ...(hasInputs ? inputColumns : [])].map(([title, key]) =>
      key ? linkButton(title, { sort: key }, key === sort ? "sorted" : "") : title,
    );
    fillTable(
      "clients",
      headings,
      clients.map((client) => this.rowOf(client, now, headings.length)),
    );
    [this.listed, this.listedAt] = [clients, now];
    const range = `${count(offset + 1)} to ${count(offset + clients.length)} of ${count(total)}`;
    const trouble = troubled === 0 ? "" : `, of whom ${count(troubled)} ${troubled === 1 ? "is" : "are"} in trouble`;
    setText(part("client-range"), total === 0 ? "Nobody is in this room." : range + trouble);
    part("previous-clients").hidden = offset === 0;
    part("next-clients").hidden = offset + pageSize >= total;
  }

  private rowOf(client: ClientInfo, now: number, columnCount: number): HTMLElement {
    const { player, account } = client;
    const name = linkButton(`${player} ${account}`.trim(), { player });
    const cells = client.connected ? this.cellsOf(client, now) : [make("span", "bad", "waiting to resume")];
    const padded = Array.from({ length: columnCount - 1 }, (_, at) => cells.at(at) ?? "–");
    return row(player === this.scope.player ? "chosen" : "", name, ...padded);
  }

  private cellsOf(client: ConnectedClient, now: number): Cell[] {
    const { troubles, inputs } = client;
    const marked = (trouble: Trouble, text: string) => make("span", troubles.includes(trouble) ? "bad" : "", text);
    const earlier = this.listed.find(({ player }) => player === client.player);
    const sent = earlier?.connected ? client.bytes_sent - earlier.bytes_sent : -1;
    const cells = [
      make("span", "bad", troubles.map((trouble) => troubleNames[trouble]).join(", ")),
      marked("round_trip", `${client.round_trip_ms.toFixed(1)} ms`),
      marked("loss", `${(client.loss * 100).toFixed(1)}%`),
      marked("behind", sent < 0 ? "–" : `${bytes((sent * 1000) / (now - this.listedAt))}/s`),
      bytes(client.bytes_sent),
      bytes(client.bytes_received),
      count(client.commands),
      client.address,
    ];
    if (!inputs) return cells;
    const missed = `${count(inputs.missed)} (${((inputs.missed * 100) / Math.max(inputs.due, 1)).toFixed(1)}%)`;
    return [...cells, marked("inputs_missed", missed), `${inputs.buffer_ticks.toFixed(1)} ticks`];
  }
}

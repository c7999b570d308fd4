import { part, setText } from "../shared/dom";
import { bytes, count } from "../shared/format";
import type { ClientInfo, RoomApi } from "./api";
import { fillTable, row } from "./table";

const pageSize = 50;
const headings = ["Player", "Ping", "Loss", "Sending", "Sent", "Received", "Commands", "Address"];
const inputHeadings = ["Inputs missed", "Input buffer"];

/** One page of a room's clients. */
export class Clients {
  private offset = 0;
  private before = { at: 0, clients: [] as ClientInfo[] };

  constructor(
    private readonly api: RoomApi,
    private readonly closed: AbortSignal,
  ) {}

  turnPage(by: 1 | -1): void {
    this.offset = Math.max(0, this.offset + by * pageSize);
  }

  async refresh(): Promise<void> {
    const { offset } = this;
    const { total, clients } = await this.api.clients(offset, pageSize);
    if (this.closed.aborted) return;
    if (offset >= total) this.offset = 0;
    const at = performance.now();
    const hasInputs = clients.some((client) => client.connected && client.inputs);
    fillTable(
      "clients",
      hasInputs ? [...headings, ...inputHeadings] : headings,
      clients.map((client) => this.rowOf(client, at, hasInputs ? inputCells(client) : [])),
    );
    this.before = { at, clients };
    const range = `${count(offset + 1)} to ${count(offset + clients.length)} of ${count(total)}`;
    setText(part("client-range"), total === 0 ? "Nobody is in this room." : range);
    part("previous-clients").hidden = offset === 0;
    part("next-clients").hidden = offset + pageSize >= total;
  }

  private rowOf(client: ClientInfo, at: number, inputs: string[]): HTMLElement {
    const name = client.account ? `${client.player} ${client.account}` : String(client.player);
    if (!client.connected)
      return row("dim", name, "–", "–", "–", "–", "–", count(client.commands), "waiting to resume", ...inputs);
    const earlier = this.before.clients.find(({ player }) => player === client.player);
    const sent = earlier?.connected ? client.bytes_sent - earlier.bytes_sent : -1;
    return row(
      "",
      name,
      `${client.round_trip_ms.toFixed(1)} ms`,
      `${(client.loss * 100).toFixed(1)}%`,
      sent < 0 ? "–" : `${bytes((sent * 1000) / (at - this.before.at))}/s`,
      bytes(client.bytes_sent),
      bytes(client.bytes_received),
      count(client.commands),
      client.address,
      ...inputs,
    );
  }
}

function inputCells(client: ClientInfo): string[] {
  if (!client.connected || !client.inputs) return inputHeadings.map(() => "–");
  const { due, missed, buffer_ticks } = client.inputs;
  return [`${count(missed)} (${((missed * 100) / Math.max(due, 1)).toFixed(1)}%)`, `${buffer_ticks.toFixed(1)} ticks`];
}

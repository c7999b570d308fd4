import type { SimulatedLink } from "./link";
import type { Settings } from "./options";
import type { Pointer } from "./wasm";

/** Past this much unsent in the socket, a packet is dropped as a network would drop it. */
const maxBufferedBytes = 64 * 1024;
const socketIsOpen = 1;
/** SocketState of web/core/host.hpp. */
const states = { connecting: 0, open: 1, lost: 2, forbidden: 3 };

/** As much of a WebSocket as the client needs. The browser's and the one in the package ws both fit. */
export interface Socket {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(data: Uint8Array): void;
  close(): void;
}

export interface LineListener {
  /** The socket has opened or been lost. */
  changed(): void;
  received(message: unknown, socket: Socket): void;
  hungUp(): void;
}

/** A client's WebSocket, one after another as the core dials and hangs up. */
export class Line {
  /** The core's side of the present socket. */
  connection: Pointer = 0;
  socket: Socket | undefined;
  /** What the constructor of the last socket threw, as for ws:// from a secure page. */
  error: string | undefined;
  link: SimulatedLink | undefined;
  private lost = false;

  constructor(
    private readonly settings: Settings,
    private readonly listener: LineListener,
  ) {}

  get state(): number {
    if (!this.socket) return states.forbidden;
    if (this.lost) return states.lost;
    return this.socket.readyState === socketIsOpen ? states.open : states.connecting;
  }

  get open(): boolean {
    return this.state === states.open;
  }

  dial(connection: Pointer, port: number, target: string): void {
    // These keep the address's user name and password, if it has them.
    const url = new URL(this.settings.url);
    url.port = String(port);
    url.search = url.hash = "";
    url.pathname = "/";
    this.connection = connection;
    this.lost = false;
    this.error = undefined;
    try {
      this.socket = new this.settings.WebSocket(url.href + target.slice(1));
    } catch (error) {
      this.error = String(error);
      return;
    }
    this.listenTo(this.socket);
  }

  send(packet: Uint8Array): void {
    const { socket } = this;
    this.carry(() => {
      if (socket?.readyState === socketIsOpen && socket.bufferedAmount <= maxBufferedBytes) socket.send(packet);
    });
  }

  hangUp(): void {
    const { socket } = this;
    this.socket = undefined;
    this.listener.hungUp();
    socket?.close();
  }

  private carry(deliver: () => void): void {
    if (this.link) this.link.carry(deliver);
    else deliver();
  }

  private listenTo(socket: Socket): void {
    const lose = () => {
      if (this.socket !== socket) return;
      this.lost = true;
      this.listener.changed();
    };
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.listener.changed());
    socket.addEventListener("error", lose);
    socket.addEventListener("close", lose);
    socket.addEventListener("message", ({ data }) => this.carry(() => this.listener.received(data, socket)));
  }
}

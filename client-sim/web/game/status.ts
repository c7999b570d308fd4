// The box that says why the game is not simply running, and offers what can be done about that.
import type { Client, Goodbye, Reason } from "../lib";
import { byId, part, setText } from "../shared/dom";
import { sentence } from "../shared/format";
import { addressOf, mainRoom, token, wantedRoom } from "./address";
import type { Directory } from "./directory";

const refreshMs = 250;
/** A server sends something twice a second. */
const silenceMs = 2500;
/** A shorter break, such as a recording's seek, is not worth a word. */
const briefBreakMs = 600;

const titles: Partial<Record<Reason, string>> = {
  Left: "You left",
  Version: "This page is out of date",
  Full: "There is no room for you",
  Denied: "You may not join",
  NoRoom: "That room is not available",
  Replaced: "You are playing somewhere else",
  Kicked: "You were removed from the room",
  Closed: "The room has closed",
  Stopping: "The server has stopped",
  Unreachable: "The server does not answer",
};

export interface Notice {
  title: string;
  text?: string;
  canRejoin?: boolean;
  /** One to offer in place of this. */
  otherRoom?: string;
}

let isFinal = false;

/** For what the page cannot recover from. It stays. */
export function showFailure(notice: Notice): void {
  show(notice);
  isFinal = true;
}

function show(notice: Notice | undefined): void {
  if (isFinal) return;
  part("status").hidden = !notice;
  setText(part("status-title"), notice?.title ?? "");
  setText(part("status-text"), notice?.text ?? "");
  part("rejoin").hidden = !notice?.canRejoin;
  const link = byId("other-room", HTMLAnchorElement);
  link.hidden = !notice?.otherRoom;
  link.href = addressOf(notice?.otherRoom ?? "");
  setText(link, `Go to ${notice?.otherRoom ?? ""}`);
}

/** Keeps the box true to the client and to what the server offers. */
export class Status {
  private changedAt = performance.now();
  private heard = { at: performance.now(), bytes: 0 };
  /** Later attempts replace the client's own goodbye. */
  private whyBroken: Reason | undefined;

  constructor(
    private readonly client: Client,
    private readonly directory: Directory,
  ) {
    client.on("state", () => {
      this.changedAt = this.heard.at = performance.now();
      this.whyBroken = client.goodbye?.reason;
      if (client.state === "closed") directory.askAgain();
      this.refresh();
    });
    part("rejoin").addEventListener("click", () => client.joinAnew());
    setInterval(() => this.refresh(), refreshMs);
    this.refresh();
  }

  private refresh(): void {
    const { state, goodbye, stats } = this.client;
    const now = performance.now();
    if (stats.bytesReceived !== this.heard.bytes) this.heard = { at: now, bytes: stats.bytesReceived };
    const isBrief = state === "resuming" && this.whyBroken === "Moved" && now - this.changedAt < briefBreakMs;
    document.body.dataset.state = isBrief ? "playing" : state;
    if (state === "playing" || isBrief) show(this.whilePlaying(now));
    else if (state === "resuming") show(this.whileResuming(now));
    else if (state === "closed" && goodbye) show(this.whileClosed(goodbye));
    else show({ title: state === "leaving" ? "Leaving…" : "Joining…" });
  }

  private whilePlaying(now: number): Notice | undefined {
    if (now - this.heard.at > silenceMs) return { title: "Waiting for the server…", text: this.aboutClicks };
    if (!this.client.paused) return undefined;
    return {
      title: this.directory.isRecording ? "The recording is paused" : "The room is paused",
      text: this.aboutClicks,
    };
  }

  private whileResuming(now: number): Notice {
    const seconds = Math.floor((now - this.changedAt) / 1000);
    const what = this.whyBroken === "Stopping" ? "The server stopped" : "The connection was lost";
    const since = this.whyBroken && seconds > 0 ? `${what} ${seconds} s ago. ` : "";
    return { title: "Reconnecting…", text: since + (this.client.schema ? this.aboutClicks : "") };
  }

  private get aboutClicks(): string {
    return this.directory.isRecording ? "" : "Your clicks wait until it goes on.";
  }

  private whileClosed({ reason, text }: Goodbye): Notice {
    const { offer } = this.directory;
    const title = titles[reason] ?? "Disconnected";
    if (reason === "Stopping" || reason === "Unreachable") {
      if (!offer) return { title, text: "You can join when it is back." };
      if (offer.can_join) return { title: "The server is back", canRejoin: true };
    }
    if (offer && !offer.can_join) {
      const need = `Open a link that ends in #token= and a ${token ? "new" : "valid"} token.`;
      return { title, text: `${sentence(text)} ${need}` };
    }
    const room = this.client.welcome?.room ?? wantedRoom;
    const home = offer?.only_room ?? mainRoom;
    const isHopeless = reason === "Version" || reason === "Denied" || reason === "NoRoom";
    return {
      title,
      text: sentence(text),
      canRejoin: offer && !isHopeless,
      otherRoom: offer && room !== "" && room !== home ? home : undefined,
    };
  }
}

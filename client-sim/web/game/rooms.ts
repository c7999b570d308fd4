import type { Client } from "../lib";
import { ask } from "../shared/ask";
import { byId, make, part, patchChildren, setText } from "../shared/dom";
import { count } from "../shared/format";
import { addressOf, isRoomName, mainRoom, roomNameRule } from "./address";
import type { Directory } from "./directory";
import { toast } from "./feedback";

const maxListed = 200;

/** The list of rooms, the count of players in this one, and the ways to another. */
export class Rooms {
  private readonly details = byId("rooms-part", HTMLDetailsElement);
  private readonly name = byId("room-name", HTMLInputElement);
  private rows: string[] = [];
  private hasHinted = false;

  /** There is no client if the address names no possible room. */
  constructor(
    private readonly directory: Directory,
    private readonly client?: Client,
  ) {
    directory.onChange(() => this.show());
    client?.on("welcome", ({ room }) => {
      setText(part("room"), room);
      directory.askAgain();
    });
    this.name.addEventListener("input", () => setText(part("room-hint"), ""));
    part("new-room").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.goToTyped(this.name.value.trim());
    });
    part("rooms").addEventListener("click", (event) => {
      const room = event.target instanceof Element ? event.target.closest("a")?.dataset.room : undefined;
      const opensAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
      if (room === undefined || opensAnotherTab) return;
      event.preventDefault();
      void this.goTo(room);
    });
  }

  private get current(): string | undefined {
    return this.client?.state === "closed" ? undefined : this.client?.welcome?.room;
  }

  private show(): void {
    const { offer, isRecording } = this.directory;
    const players = new Map(offer?.rooms.map((room) => [room.name, room.players]));
    const here = players.get(this.current ?? "");
    setText(part("players"), here === undefined ? "–" : count(here));
    document.body.classList.toggle("recording", isRecording);

    const canChoose = offer?.can_join === true && offer.only_room === null;
    part("new-room").hidden = !canChoose || isRecording;
    setText(part("rooms-note"), canChoose ? "" : whyNoChoice(offer));
    this.rows = canChoose ? this.inSteadyOrder([...players.keys()]) : [];
    patchChildren(
      part("rooms"),
      this.rows.map((name) => this.linkTo(name, players.get(name) ?? 0)),
    );
    this.hintAtTwin();
  }

  /** While the list is open, no row moves: new rooms go last, and one that has ended stays, since a join makes it again. */
  private inSteadyOrder(names: string[]): string[] {
    const sorted = names.sort((a, b) => Number(b === mainRoom) - Number(a === mainRoom) || a.localeCompare(b));
    return [...new Set([...(this.details.open ? this.rows : []), ...sorted])].slice(0, maxListed);
  }

  private linkTo(name: string, players: number): HTMLElement {
    const doing = this.directory.isRecording ? "watching" : "playing";
    const link = make(
      "a",
      name === this.current ? "current" : "",
      name,
      make("span", "", `${count(players)} ${doing}`),
    );
    link.href = addressOf(name);
    link.dataset.room = name;
    return link;
  }

  /** Another room whose name differs only in its capitals. */
  private twinOf(name: string): string | undefined {
    return this.rows.find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  }

  private hintAtTwin(): void {
    const twin = this.current === undefined || this.current === mainRoom ? undefined : this.twinOf(this.current);
    if (!twin || this.hasHinted) return;
    this.hasHinted = true;
    toast(`you are in ${this.current ?? ""}, which is another room than ${twin}`, "long");
  }

  private async goToTyped(typed: string): Promise<void> {
    if (!isRoomName(typed)) {
      setText(part("room-hint"), roomNameRule);
      return;
    }
    const twin = this.rows.includes(typed) ? undefined : this.twinOf(typed);
    if (!twin) return this.goTo(typed);
    const [toTwin, toTyped] = [`Go to ${twin}`, `Make ${typed}`];
    const answer = await ask(`There is a room ${twin} already. Capitals make ${typed} another.`, toTwin, toTyped);
    if (answer) await this.goTo(answer === toTwin ? twin : typed);
  }

  private async goTo(room: string): Promise<void> {
    if (room === this.current) return;
    const losesMovers = this.current !== undefined && !this.directory.isRecording;
    if (losesMovers && !(await ask(`Your movers here are gone if you leave for ${room}.`, "Leave"))) return;
    await this.client?.leave();
    location.assign(addressOf(room));
  }
}

function whyNoChoice(offer: Directory["offer"]): string {
  if (!offer) return "The server does not answer.";
  return offer.can_join ? `Your token is for ${offer.only_room ?? ""} alone.` : "Joining a room needs a valid token.";
}

import type { Mode, Profile, Types } from "./arena";
import { byId, coloured, sentence, setText } from "./dom";
import { type ClientOptions, type ListedRoom, listRooms } from "./tickflock.mjs";

export type Choice = Pick<ClientOptions<Types>, "room" | "match" | "joinOptions" | "session">;

/** As in arena.fbs. */
const maxNameBytes = 24;
const maxRoomsShown = 3;
const listMs = 3000;

/** Where a player gives a name, and chooses how to find a room. */
export class Menu {
  private readonly form = byId("menu", HTMLFormElement);
  private readonly name = byId("name", HTMLInputElement);
  private shownRooms = "";

  constructor(
    private readonly address: string,
    private readonly token: string,
    private readonly join: (choice: Choice) => void,
  ) {
    const code = byId("code", HTMLInputElement);
    const onClick = (id: string, act: () => void) => byId(id, HTMLButtonElement).addEventListener("click", act);
    this.name.value = localStorage.getItem("name") ?? "";
    code.value = new URLSearchParams(location.search).get("code") ?? "";
    // Enter submits the form, from either field.
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (document.activeElement === code) this.joinByCode(code.value);
      else this.choose({ match: { options: { mode: this.mode } } });
    });
    onClick("create", () => this.choose({ match: { kind: "createPrivate", options: { mode: this.mode } } }));
    onClick("join", () => this.joinByCode(code.value));
    onClick("practice", () => this.choose({}));
    setInterval(() => void this.list(), listMs);
  }

  get profile(): Profile {
    const name = this.name.value.trim();
    const { read: fits } = new TextEncoder().encodeInto(name, new Uint8Array(maxNameBytes));
    return { name: name.slice(0, fits) };
  }

  show(problem: string): void {
    this.say(sentence(problem), false);
    void this.list();
  }

  wait(text: string): void {
    this.say(text, true);
  }

  hide(): void {
    document.body.dataset.screen = "game";
  }

  private say(text: string, isBusy: boolean): void {
    document.body.dataset.screen = "menu";
    byId("choices", HTMLFieldSetElement).disabled = isBusy;
    setText("problem", text);
  }

  private get mode(): Mode {
    return new FormData(this.form).get("mode") === "Duel" ? "Duel" : "Teams";
  }

  private choose(choice: Choice): void {
    localStorage.setItem("name", this.profile.name);
    this.join({ ...choice, joinOptions: this.profile });
  }

  private joinByCode(typed: string): void {
    const room = typed.replace(/[^a-z0-9]/gi, "");
    if (room) this.choose({ room, match: { kind: "join" } });
    else this.say("Type the code that your friend was given.", false);
  }

  private async list(): Promise<void> {
    if (document.body.dataset.screen !== "menu" || document.hidden) return;
    const rooms = await listRooms(this.address, { token: this.token, filter: { phase: "waiting" } }).catch(() => []);
    // By name, so that no row moves under a finger.
    const shown = rooms.slice(0, maxRoomsShown).sort((a, b) => a.name.localeCompare(b.name));
    if (JSON.stringify(shown) === this.shownRooms) return;
    this.shownRooms = JSON.stringify(shown);
    byId("rooms", HTMLElement).replaceChildren(...shown.map((room) => this.buttonFor(room)));
  }

  private buttonFor({ name, options, players, capacity }: ListedRoom): HTMLElement {
    const button = coloured("button", `${options.mode}: ${players} of ${capacity} are waiting`);
    button.setAttribute("type", "button");
    button.addEventListener("click", () => this.choose({ room: name, match: { kind: "join" } }));
    return button;
  }
}

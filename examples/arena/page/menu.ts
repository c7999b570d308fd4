import type { Mode, Profile, Types } from "./arena";
import { byId, coloured, sentence, setText } from "./dom";
import { type Offer, fetchOffer } from "./offer";
import { type ClientOptions, type ListedRoom, listRooms } from "./tickflock.mjs";

export type Choice = Pick<ClientOptions<Types>, "room" | "match" | "joinOptions">;

/** As in arena.fbs. */
const maxNameBytes = 24;
const maxRoomsShown = 3;
const listMs = 3000;

/** Where a player gives a name, and chooses how to find a room. */
export class Menu {
  private readonly form = byId("menu", HTMLFormElement);
  private readonly name = byId("name", HTMLInputElement);
  private offer: Offer | undefined;
  /** Each keeps its place for as long as it is listed, so that no row moves under a finger. */
  private rows: (ListedRoom | undefined)[] = [];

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
      else if (this.offer?.only_room) this.choose({});
      else this.choose({ match: { options: { mode: this.mode } } });
    });
    onClick("create", () => this.choose({ match: { kind: "createPrivate", options: { mode: this.mode } } }));
    onClick("join", () => this.joinByCode(code.value));
    onClick("practice", () => this.choose({}));
    setInterval(() => void this.list(), listMs);
    void this.askWhatIsOffered();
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

  /** The style sheet hides whatever cannot work. */
  private async askWhatIsOffered(): Promise<void> {
    const offer = (this.offer = await fetchOffer(this.token));
    const isChosenAlready = offer && (offer.recording || offer.only_room !== null);
    document.body.dataset.offer = !offer?.can_join ? "nothing" : isChosenAlready ? "one" : "any";
    document.body.classList.toggle("watching", offer?.recording === true);
    setText(
      "quick",
      offer?.recording ? "Watch the recording" : offer?.only_room ? `Join ${offer.only_room}` : "Quick match",
    );
    setText("why-not", offer ? "Open a link that ends in #token= and a valid token." : "The server does not answer.");
  }

  private async list(): Promise<void> {
    if (document.body.dataset.screen !== "menu" || document.hidden) return;
    await this.askWhatIsOffered();
    if (document.body.dataset.offer !== "any") return;
    const rooms = await listRooms(this.address, { token: this.token, filter: { phase: "waiting" } }).catch(() => []);
    const newcomers = rooms.filter(({ name }) => !this.rows.some((row) => row?.name === name));
    const before = JSON.stringify(this.rows);
    // The place of one that has gone stays empty until the next time.
    this.rows = Array.from({ length: maxRoomsShown }, (_, at) => {
      const held = this.rows.at(at);
      return held ? rooms.find(({ name }) => name === held.name) : newcomers.shift();
    });
    if (JSON.stringify(this.rows) === before) return;
    byId("rooms", HTMLElement).replaceChildren(
      ...this.rows.map((room) => (room ? this.buttonFor(room) : coloured("span", ""))),
    );
  }

  private buttonFor({ name, options, players, capacity }: ListedRoom): HTMLElement {
    const button = coloured("button", `${options.mode}: ${players} of ${capacity} are waiting`);
    button.setAttribute("type", "button");
    button.addEventListener("click", () => this.choose({ room: name, match: { kind: "join" } }));
    return button;
  }
}

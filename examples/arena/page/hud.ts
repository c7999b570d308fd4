import type { ScoreLine, Types } from "./arena";
import { byId, coloured, setText } from "./dom";
import type { Client } from "./tickflock.mjs";
import { type Fighter, type World, sideColours } from "./world";

const isPhone = matchMedia("(pointer: coarse)").matches;
const maxScores = isPhone ? 3 : 8;
const maxFeedLines = isPhone ? 2 : 5;
const feedMs = 5000;
/** As in shared.hpp. */
const rocketReloadSeconds = 1.2;

/** The scoreboard, the player's name and gauges, and what has just happened. */
export class Hud {
  private shownScores = "";

  constructor(private readonly client: Client<Types>) {
    client.on("refusal", (_, reason) => tell(reason));
    client.on("announcement", (text) => tell(coloured("strong", text, "var(--fire)")));
    let lost = 0;
    client.on("welcome", () => {
      if (client.lostCommands > lost) tell("The server has restarted, and lost the last things that you did.");
      lost = client.lostCommands;
    });
  }

  show({ self, scores, match }: World): void {
    const reloadTicks = rocketReloadSeconds * (this.client.welcome?.tickRate ?? 1);
    byId("health", HTMLProgressElement).value = self?.health ?? 0;
    byId("rocket", HTMLProgressElement).value = self?.health ? 1 - self.rocketTicks / reloadTicks : 0;
    setText("notice", this.notice(match?.phase === "Countdown" || match?.phase === "Result" ? undefined : self));
    setText("team", self?.side ? `${self.side} team` : "");
    byId("team", HTMLElement).style.color = self?.colour ?? "";
    this.showScores(scores, self?.player);
  }

  private notice(self: Fighter | undefined): string {
    const { state, goodbye, paused } = this.client;
    if (state === "closed" && goodbye?.reason === "Stopping") return "The server has stopped. Waiting for it…";
    if (paused) return "Paused";
    if (state === "resuming" && goodbye?.reason !== "Moved") return "Reconnecting…";
    if (state === "leaving") return "Leaving…";
    return self?.health === 0 ? "You fell. Back in a moment…" : "";
  }

  /** The best few, and always the player. */
  private showScores(scores: ScoreLine[], ownPlayer: number | undefined): void {
    const rows = scores
      .filter(({ player }, rank) => rank < maxScores || player === ownPlayer)
      .map(({ player, name, kills, deaths, wins, side, ready, away }) => ({
        cells: [`${ready ? "✓ " : ""}${name}`, `${kills}`, `${deaths}`, `${wins}`],
        away,
        colour: sideColours[side],
        isOwn: player === ownPlayer,
      }));
    if (JSON.stringify(rows) === this.shownScores) return;
    this.shownScores = JSON.stringify(rows);
    byId("scores", HTMLElement).replaceChildren(
      ...rows.map(({ cells, colour, isOwn, away }) => {
        const row = coloured("tr", "", colour);
        row.classList.toggle("own", isOwn);
        row.classList.toggle("away", away);
        row.append(...cells.map((text) => coloured("td", text)));
        return row;
      }),
    );
  }
}

export function tellOfKill(killer: ScoreLine | undefined, victim: ScoreLine): void {
  const nameOf = ({ name, side }: ScoreLine) => coloured("bdi", name, sideColours[side]);
  if (killer && killer !== victim) tell(nameOf(killer), " got ", nameOf(victim));
  else tell(nameOf(victim), " blew up");
}

function tell(...parts: (string | Node)[]): void {
  const feed = byId("feed", HTMLElement);
  const line = document.createElement("li");
  line.append(...parts);
  feed.prepend(line);
  feed.children.item(maxFeedLines)?.remove();
  setTimeout(() => line.remove(), feedMs);
}

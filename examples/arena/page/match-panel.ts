import type { Match, ScoreLine, Types } from "./arena";
import { byId, setText } from "./dom";
import type { Client } from "./tickflock.mjs";
import { type World, sideColours } from "./world";

const codePattern = /^[A-Z0-9]{6}$/;

/** The teams' score and the clock, and the card that is up before and after a match. */
export class MatchPanel {
  private readonly ready = byId("ready", HTMLButtonElement);
  private readonly changeTeam = byId("change-team", HTMLButtonElement);

  constructor(private readonly client: Client<Types>) {
    const sendOnClick = (button: HTMLButtonElement, command: Parameters<typeof client.send>[0]) =>
      button.addEventListener("click", () => {
        if (client.state === "playing") client.send(command);
        button.blur(); // Space is the game's again
      });
    sendOnClick(this.ready, { Ready: {} });
    sendOnClick(this.changeTeam, { ChangeTeam: {} });
  }

  show({ match, scores }: World): void {
    document.body.dataset.phase = match?.phase ?? "Practice";
    const own = scores.find(({ player }) => player === this.client.welcome?.player);
    if (!match) return;
    const minutes = Math.floor(match.seconds_left / 60);
    const clock = `${minutes}:${String(match.seconds_left % 60).padStart(2, "0")}`;
    setText("red", `${match.red}`);
    setText("blue", `${match.blue}`);
    setText("clock", match.phase === "Playing" ? `${clock} · first to ${match.goal}` : `first to ${match.goal}`);
    setText("countdown", match.phase === "Countdown" ? `${match.seconds_left}` : "");
    if (match.phase === "Waiting") this.showWaiting(match, scores);
    if (match.phase === "Result") this.showResult(match, own);
    if (!own) return;
    const othersAwaited = scores.filter(({ ready }) => !ready).length;
    const action = match.phase === "Result" ? "Play again" : "Start now";
    setText("ready", !own.ready ? action : othersAwaited > 0 ? `Waiting for ${othersAwaited}` : "Ready");
    this.ready.disabled = own.ready;
    this.changeTeam.hidden = match.phase !== "Waiting";
  }

  private showWaiting({ seats }: Match, scores: ScoreLine[]): void {
    const room = this.client.welcome?.room ?? "";
    const hasOpponents = new Set(scores.map(({ side }) => side)).size === 2;
    this.setTitle(codePattern.test(room) ? `Code ${room}` : "Waiting for players", "");
    const start = hasOpponents ? "It starts when it is full, or all are ready." : "Each team needs a player.";
    setText("match-text", `${scores.length} of ${seats} are here. ${start}`);
  }

  private showResult({ winner, red, blue, seconds_left }: Match, own: ScoreLine | undefined): void {
    const { side, wins = 0, ready = true } = own ?? {};
    if (winner === "Nobody") this.setTitle("A draw", "");
    else this.setTitle(winner === side ? "Your team wins" : `${winner} wins`, sideColours[winner]);
    const record = wins > 0 ? ` You have ${wins} ${wins === 1 ? "win" : "wins"}.` : "";
    setText("match-text", `Red ${red}, Blue ${blue}.${record}${ready ? "" : ` Choose within ${seconds_left} s.`}`);
  }

  private setTitle(text: string, colour: string): void {
    setText("match-title", text);
    byId("match-title", HTMLElement).style.color = colour;
  }
}

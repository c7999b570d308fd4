import type { Types } from "./arena";
import { byId, setText } from "./dom";
import type { Client } from "./tickflock.mjs";

/** Of the added round trip. */
const jitterShare = 0.1;

/** Lets a visitor make the network worse and switch prediction off, and shows what that does. */
export function offerLinkPanel(client: Client<Types>): void {
  const panel = byId("link", HTMLDetailsElement);
  const [latency, loss, prediction] = ["latency", "loss", "prediction"].map((id) => byId(id, HTMLInputElement));
  const apply = () => {
    const roundTripMs = latency.valueAsNumber;
    client.simulateLink({
      latencyMs: roundTripMs / 2,
      jitterMs: roundTripMs * jitterShare,
      loss: loss.valueAsNumber / 100,
    });
    client.setPrediction(prediction.checked);
    setText("latency-shown", `${latency.value} ms`);
    setText("loss-shown", `${loss.value}%`);
  };
  apply();
  panel.open = matchMedia("(pointer: fine)").matches;
  panel.addEventListener("input", apply);
  // After a click, Space and the arrows are the game's again.
  panel.addEventListener("click", ({ detail: clicks }) => {
    if (clicks > 0 && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  });
  setInterval(() => showFigures(client), 250);
}

function showFigures(client: Client<Types>): void {
  const { roundTripMs, inputsDue, inputsMissed, corrections } = client.stats;
  const why = client.whyNotPredicting();
  const missed = `Inputs missed: ${inputsMissed} of ${inputsDue}`;
  setText("ping", `${Math.round(roundTripMs)} ms`);
  setText("figures", `${missed}\n${why ? `Not predicting: ${why}` : `Corrections: ${corrections}`}`);
}

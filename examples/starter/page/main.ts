import { readControls } from "./controls";
import { Painter } from "./painter";
import { connect, describe } from "./session";

const canvas = document.querySelector("canvas");
const status = document.querySelector("p");
if (!canvas || !status) throw new Error("index.html needs a <canvas> and a <p>");

const client = connect();
const painter = new Painter(canvas);
client.on("event", (_name, { x, y }) => painter.sparkle(x, y));

// A hidden page has no frames, and its last input would hold.
document.addEventListener("visibilitychange", () => client.setInput({ Controls: {} }));

// A pinch on a touchpad comes as control and a wheel, and would zoom the whole page.
addEventListener("wheel", (event) => event.ctrlKey && event.preventDefault(), { passive: false });

const frame = (now: number): void => {
  requestAnimationFrame(frame);
  client.setInput({ Controls: readControls(painter.ownPlace) });
  // Now the replica has this player as predicted, and everything else as interpolated.
  client.draw(now);
  painter.paint(client.replica, client.welcome?.player);
  const text = describe(client);
  if (status.textContent !== text) status.textContent = text;
};
requestAnimationFrame(frame);

// For the browser's console.
Object.assign(window, { client });

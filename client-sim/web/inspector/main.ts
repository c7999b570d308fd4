import { byId, part, patchChildren, setText } from "../shared/dom";
import { messageOf, sentence } from "../shared/format";
import { poll } from "../shared/poll";
import { listRooms } from "./api";
import { RoomView } from "./room-view";

const refreshMs = 500;
const complaintMs = 4000;

const roomChoice = byId("room", HTMLSelectElement);
const refreshSoon = poll(refreshMs, refresh);
let view = new RoomView(new URLSearchParams(location.search).get("room") ?? "main", refreshSoon);
let complainedAt = -Infinity;

function complain(error: unknown): void {
  setText(part("problem"), sentence(messageOf(error)));
  part("problem").hidden = false;
}

async function refresh(): Promise<void> {
  let stale = false;
  try {
    await refreshRooms();
    await view.refresh();
    if (!view.search) act(search);
    if (performance.now() - complainedAt > complaintMs) part("problem").hidden = true;
  } catch (error) {
    stale = true;
    complain(error);
  }
  document.querySelector("main")?.classList.toggle("stale", stale);
}

async function refreshRooms(): Promise<void> {
  const names = (await listRooms()).map(({ name }) => name);
  const chosen = view.api.name;
  patchChildren(
    roomChoice,
    [...new Set([...names, chosen])].sort().map((name) => new Option(name, name)),
  );
  if (roomChoice.value !== chosen) roomChoice.value = chosen;
  if (!names.includes(chosen)) throw new Error(`the room ${chosen} is not open; choose another`);
}

/** For what the user asked: a failure stays on show for a while. */
function act(action: () => unknown): void {
  Promise.resolve()
    .then(action)
    .catch((error: unknown) => {
      complainedAt = performance.now();
      complain(error);
    })
    .finally(refreshSoon);
}

function on(id: string, type: string, action: () => unknown): void {
  part(id).addEventListener(type, (event) => {
    event.preventDefault();
    act(action);
  });
}

function search(): Promise<void> {
  return view.find(byId("query", HTMLInputElement).value);
}

function changeRoom(): void {
  view.close();
  view = new RoomView(roomChoice.value, refreshSoon);
  history.replaceState(null, "", `?room=${encodeURIComponent(roomChoice.value)}`);
}

on("room", "change", changeRoom);
on("pause", "click", () => view.api.drive(view.paused ? "resume" : "pause"));
on("step", "click", () => view.api.drive("step"));
on("search", "submit", search);
on("more", "click", () => view.search?.findMore());
on("previous-clients", "click", () => view.clients.turnPage(-1));
on("next-clients", "click", () => view.clients.turnPage(1));

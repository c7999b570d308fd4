import { messageOf } from "../shared/format";
import { poll } from "../shared/poll";
import { ApiError, listRooms } from "./api";
import { Banner } from "./banner";
import { Menu } from "./menu";
import { RoomView } from "./room-view";
import { SignIn } from "./sign-in";

const roomsMs = 1000;

const banner = new Banner(() => view.freshness);
const signIn = new SignIn(() => {
  showRoom(view.api.name);
  refreshRooms();
});
const rooms = new Menu("room", (name) => `${name} (closed)`, showRoom);
let view = open(new URLSearchParams(location.search).get("room")?.trim() ?? "main");

const refreshRooms = poll(roomsMs, async () => {
  if (signIn.isShown) return;
  try {
    const names = (await listRooms()).map(({ name }) => name).sort();
    signIn.hide();
    rooms.show(
      names.map((name) => ({ value: name, label: name })),
      view.api.name,
    );
  } catch (error) {
    if (isRefusal(error)) signIn.show(error);
  }
});

function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.status === 401 || error.status === 403);
}

function open(name: string): RoomView {
  return new RoomView(name, {
    complain: (error) => banner.say(messageOf(error)),
    refreshed(error) {
      const status = error instanceof ApiError ? error.status : undefined;
      if (status === 410) {
        showRoom(name);
        banner.say(`${name} has opened anew, so the search and the watch have been cleared`);
      } else if (isRefusal(error)) {
        view.close();
      } else if (status === 404) {
        banner.problem = `the room ${name} is not open; choose another`;
      } else {
        banner.problem = error === undefined ? undefined : messageOf(error);
      }
      banner.refresh();
    },
  });
}

function showRoom(name: string): void {
  view.close();
  view = open(name);
  history.replaceState(null, "", `${location.origin}${location.pathname}?room=${encodeURIComponent(name)}`);
  banner.beginWaiting();
}

import { byId, make, part, setText } from "../shared/dom";
import { count, sentence } from "../shared/format";
import { type Scope, on } from "./scope";
import { fillTable, row, textOf } from "./table";
import type { Recording, Room } from "./types";

/** The controls of a recording, and the inputs of the tick that it is at. */
export class Replay {
  private readonly slider = byId("timeline", HTMLInputElement);
  private readonly speed = byId("speed", HTMLSelectElement);
  private room: Room | undefined;
  /** The slider is the user's while they drag it, and until the server has been told. */
  private isHeld = false;

  constructor(private readonly scope: Scope) {
    const { api } = scope;
    const hold = () => {
      this.isHeld = true;
      this.showTime();
    };
    this.slider.addEventListener("input", hold, { signal: scope.signal });
    on(scope, "timeline", "change", () => this.seek(this.slider.valueAsNumber));
    on(scope, "speed", "change", () => api.post("/speed", { times: this.speed.value }));
    on(scope, "back", "click", () => this.stopAt(this.slider.valueAsNumber - 1));
    on(scope, "to-obstacle", "click", () => this.stopAt(this.room?.recording?.reach ?? 0));
    on(scope, "go-to", "submit", () => this.stopAt(byId("wanted-tick", HTMLInputElement).valueAsNumber));
  }

  show(room: Room): void {
    const { recording } = room;
    this.room = room;
    document.body.classList.toggle("recording", recording !== undefined);
    if (!recording) return;
    const range = { min: recording.first_tick, max: recording.last_tick };
    Object.assign(byId("wanted-tick", HTMLInputElement), range);
    Object.assign(this.slider, range, this.isHeld ? {} : { value: recording.seeking ?? room.tick });
    if (document.activeElement !== this.speed) this.speed.value = String(recording.speed);
    this.showTime();
    part("obstacle").hidden = recording.obstacle === null;
    setText(part("obstacle-text"), sentence(recording.obstacle ?? ""));
    setText(part("replay-note"), noteOn(recording));
    const rows = recording.inputs.map(({ kind, player, values }) =>
      row("", kind.replace("_", " "), player === 0 ? "" : String(player), make("span", "", textOf(values))),
    );
    fillTable("inputs", ["Kind", "Player", "Values"], rows);
    const more =
      recording.input_count > rows.length
        ? `These are the first ${rows.length} of ${count(recording.input_count)}.`
        : "";
    setText(part("inputs-note"), rows.length === 0 ? "Nothing came from outside in this tick." : more);
  }

  private showTime(): void {
    if (!this.room?.recording) return;
    const { tick_rate, recording } = this.room;
    const clock = (tick: number) => {
      const seconds = Math.floor((tick - recording.first_tick) / tick_rate);
      return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    };
    setText(part("time"), `${clock(this.slider.valueAsNumber)} / ${clock(recording.last_tick)}`);
  }

  private async stopAt(tick: number): Promise<void> {
    // The slider keeps it within the recording, and is where the next click on Back starts from.
    this.slider.valueAsNumber = tick;
    this.isHeld = true;
    await Promise.all([this.scope.api.post("/pause"), this.seek(this.slider.valueAsNumber)]);
  }

  private async seek(tick: number): Promise<void> {
    try {
      await this.scope.api.post("/seek", { tick });
    } finally {
      if (tick === this.slider.valueAsNumber) this.isHeld = false;
    }
  }
}

function noteOn({ checked, obstacle, reach, first_tick, last_tick, seeks_slowly }: Recording): string {
  if (seeks_slowly)
    return "Seeks start from the beginning, since the game keeps state that on_restored does not rebuild.";
  if (obstacle) return `It can be watched up to tick ${count(reach)}.`;
  if (checked) return `It matches the recording from tick ${count(first_tick)} to ${count(last_tick)}.`;
  return `It has been checked up to tick ${count(reach)} of ${count(last_tick)}. A seek beyond that waits.`;
}

// The admin port's JSON.

export interface System {
  name: string;
  /** Since the room opened. */
  seconds: number;
  children?: System[];
}

export interface NamedSet {
  name: string;
  size: number;
}

export interface Context {
  name: string;
  entities: number;
  groups: NamedSet[];
  collectors: NamedSet[];
}

export interface Player {
  player: number;
  account: string;
}

export interface Recording {
  first_tick: number;
  last_tick: number;
  /** The last tick that can be shown. It grows until the recording is `checked`. */
  reach: number;
  checked: boolean;
  obstacle: string | null;
  seeking: number | null;
  seeks_slowly: boolean;
  speed: number;
  players: Player[];
  input_count: number;
  inputs: { kind: string; player: number; values: object }[];
}

export interface Room {
  name: string;
  /** Differs each time that a room of this name opens. */
  life: string;
  game: string;
  tick: number;
  tick_rate: number;
  paused: boolean;
  allows_edits: boolean;
  clients: number;
  entities: number;
  contexts: Context[];
  /** Oldest first. */
  tick_ms: number[];
  recording?: Recording;
}

export type Trouble = "round_trip" | "loss" | "inputs_missed" | "behind";

export interface ConnectedClient extends Player {
  connected: true;
  commands: number;
  address: string;
  round_trip_ms: number;
  loss: number;
  bytes_sent: number;
  bytes_received: number;
  troubles: Trouble[];
  /** Once it has sent any. */
  inputs?: { due: number; missed: number; buffer_ticks: number };
}

export type ClientInfo = ConnectedClient | (Player & { connected: false; commands: number });

export interface Entity {
  id: number;
  components: Record<string, object>;
}

export interface WatchedEntity extends Entity {
  tick: number;
  edits_waiting: number;
  /** The components that the chosen player is sent, as they are sent. */
  sent?: Record<string, object>;
}

export interface SearchPage {
  tick: number;
  total: number;
  next_offset: number | null;
  next_after: number | null;
  entities: Entity[];
  hint?: string;
}

export interface FieldInfo {
  name: string;
  is_text: boolean;
  is_entity: boolean;
  choices: string[];
}

export interface ComponentInfo {
  name: string;
  replicated: boolean;
  fields: FieldInfo[];
}

export interface Bytes {
  total: number;
  /** The components' values, with the ids that say whose they are. */
  entities: number;
  components: Partial<Record<string, number>>;
  events: Partial<Record<string, number>>;
  predicted: number;
}

export type Phase =
  | "joining"
  | "inspecting"
  | "receiving"
  | "game"
  | "saving"
  | "checksums"
  | "encoding"
  | "sending"
  | "other";

/** Running totals, which go on from earlier ones of the same `profile`. */
export interface Costs {
  profile: string;
  ticks: number;
  paused: boolean;
  phases: Record<Phase, number>;
  features: System[];
  bytes: Bytes;
  player?: { bytes: Bytes; events: { tick: number; name: string; fields: object | null }[] };
}

export interface Area {
  min_x: number;
  min_y: number;
  max_x: number;
  max_y: number;
}

/** The entities that have the same components. Null stands for all kinds that there was no room for. */
export interface Kind {
  components: string[] | null;
  in_area: number;
  without_position: number;
  example: number;
}

export type MapPoint = [
  id: number,
  x: number,
  y: number,
  kind: number,
  degrees: number | null,
  owner: number,
  sent: 0 | 1,
];

export interface Density {
  min_x: number;
  min_y: number;
  side: number;
  columns: number;
  counts: number[];
  sent_counts: number[];
}

export interface Survey {
  tick: number;
  world_size: number;
  survey_ms: number;
  /** The two fields that place an entity; or none, and then entities are laid out by their slots. */
  position: string[];
  bounds: Area | null;
  in_area: number;
  kinds: Kind[];
  points: MapPoint[];
  /** In place of the points, if those are too many. */
  density?: Density;
  player?: { sent: number; view: Area | null };
}

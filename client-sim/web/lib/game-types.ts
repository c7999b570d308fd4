// The types with which TypeScript checks a game's names. tickflock_add_schema() generates a game's own.
import type { Fields } from "./values";

/** Each table that a client can read or send, by its role and name. */
export interface GameTypes {
  components: object;
  commands: object;
  inputs: object;
  events: object;
  roomOptions?: object;
  joinOptions?: object;
}

/** For a game whose types are not given. Its names are checked only as it runs. */
export interface AnyGame {
  components: Record<string, Fields>;
  commands: Record<string, Fields>;
  inputs: Record<string, Fields>;
  events: Record<string, Fields>;
  roomOptions?: Fields;
  joinOptions?: Fields;
}

export type ComponentName<Game extends GameTypes> = keyof Game["components"] & string;

/** Such as "Position.x". */
export type FieldName<Game extends GameTypes> =
  string extends ComponentName<Game>
    ? string
    : { [Name in ComponentName<Game>]: `${Name}.${NumberIn<Game["components"][Name]>}` }[ComponentName<Game>];

/** The names of a table's numbers, down to those of a struct in a struct. Any name passes below that. */
type NumberIn<Table, Depth extends unknown[] = []> = {
  [Name in keyof Table & string]: Table[Name] extends number | bigint | boolean
    ? Name
    : Table[Name] extends unknown[] | string
      ? never
      : `${Name}.${Depth["length"] extends 2 ? string : NumberIn<Table[Name], [...Depth, Name]>}`;
}[keyof Table & string];

/** A value as it may be sent: any field can be left out, a bigint can be a number, and flags can be named. */
export type Sent<Read> = Read extends number | bigint
  ? number | (Read extends bigint ? bigint : never) | NamedFlags<Read>
  : Read extends (infer Item)[]
    ? ArrayLike<Sent<Item>> & object
    : Read extends object
      ? { [Name in keyof Read]?: Sent<Read[Name]> }
      : Read;

type NamedFlags<Read> = "flagNames" extends keyof Read
  ? NonNullable<Read["flagNames"]> | readonly NonNullable<Read["flagNames"]>[]
  : never;

/** A handler's arguments, for each of the game's events. */
export type GameEvent<Game extends GameTypes> = {
  [Name in keyof Game["events"] & string]: [name: Name, fields: Game["events"][Name]];
}[keyof Game["events"] & string];

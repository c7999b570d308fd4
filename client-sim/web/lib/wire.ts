// What flatc makes of schemas/wire.fbs and schemas/schema.fbs.
export { Audience } from "../generated/tickflock/wire/audience";
export { ClientMessage } from "../generated/tickflock/wire/client-message";
export { ClientPacket } from "../generated/tickflock/wire/client-packet";
export { Command } from "../generated/tickflock/wire/command";
export { FieldInfo } from "../generated/tickflock/wire/field-info";
export { GameSchema } from "../generated/tickflock/wire/game-schema";
export { Goodbye } from "../generated/tickflock/wire/goodbye";
export { Join } from "../generated/tickflock/wire/join";
export { Reason } from "../generated/tickflock/wire/reason";
export { Record } from "../generated/tickflock/wire/record";
export { Rect } from "../generated/tickflock/wire/rect";
export { Role } from "../generated/tickflock/wire/role";
export { ScalarType } from "../generated/tickflock/wire/scalar-type";
export { ServerMessage } from "../generated/tickflock/wire/server-message";
export { ServerPacket } from "../generated/tickflock/wire/server-packet";
export { TypeInfo } from "../generated/tickflock/wire/type-info";
export { Welcome } from "../generated/tickflock/wire/welcome";

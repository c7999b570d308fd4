/* Tickflock's client, for C and for any language that can call it. docs/clients.md is the guide.
 *
 * It plays any game from the schema that the server sends. Types and fields are known by their numbers in that schema,
 * and entities by their rows in the replica. Use each client from one thread at a time.
 *
 * A function that can fail returns a status, and leaves a message for tickflock_error(). Texts are UTF-8 and end with a
 * zero. What the library returns a pointer to is its own, and lasts until the next call that can run the handler.
 * Later releases may add members at the end of tickflock_options, and of the structs that the library returns one at a
 * time. Those that come in arrays, tickflock_value and tickflock_lan_room, keep their size. */
#ifndef TICKFLOCK_H
#define TICKFLOCK_H

/* NOLINTBEGIN(modernize-use-using, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tickflock_client tickflock_client;
typedef struct tickflock_interpolator tickflock_interpolator;
typedef struct tickflock_discovery tickflock_discovery;

/* It goes up with each release that adds to this header. A program needs a library whose own is at least as high. */
enum { TICKFLOCK_API_VERSION = 1 };
uint32_t tickflock_api_version(void);

/* ---- Errors */

typedef int32_t tickflock_status;
enum {
  TICKFLOCK_OK,
  TICKFLOCK_BAD_ARGUMENT,
  /* The call is right, but not now. */
  TICKFLOCK_WRONG_STATE,
  /* 65,536 commands are waiting. */
  TICKFLOCK_FULL,
  /* Anything else, such as an unknown host. */
  TICKFLOCK_FAILED
};

/* Why the last call that failed on this thread did. */
const char* tickflock_error(void);

/* ---- The session */

/* Zero it, set `size` to its sizeof, and then set what you need. */
typedef struct tickflock_options {
  size_t size;
  /* By default the address's room, the token's, or else "main". */
  const char* room;
  const char* token;
  /* From tickflock_export_session(): resumes that session instead of joining. */
  const uint8_t* session;
  size_t session_size;
  /* How long to keep trying after a connection is lost; 300 by default. */
  double resume_seconds;
  /* A token is sent only to a server that one of these four accepts. */
  const char* fingerprint;
  const char* ca_file;
  int32_t system_authorities;
  int32_t insecure;
  /* Makes the replica a scene: what to draw now, as tickflock_draw() describes. */
  int32_t scene;
  /* Matchmaking, which docs/matches.md describes. It is one of the values below. */
  int32_t match;
  /* Each is a name, its value, the next name and so on, up to a NULL. */
  const char* const* room_options;
  const char* const* join_options;
  /* The same for all who join together, and their number. */
  const char* party;
  uint32_t party_size;
  int32_t spectator;
  /* For a binding with generated types: the bytes of the schema that they are from. A server that lacks any of those
   * types is then refused, with TICKFLOCK_REASON_OTHER_GAME. */
  const uint8_t* schema;
  size_t schema_size;
  /* A simulated bad link, each way. The two times are up to 5, and `loss` is a share from 0 to 1. */
  double latency_seconds, jitter_seconds, loss;
} tickflock_options;

enum {
  TICKFLOCK_MATCH_BY_NAME,
  TICKFLOCK_MATCH_JOIN_OR_CREATE,
  TICKFLOCK_MATCH_JOIN,
  TICKFLOCK_MATCH_CREATE_PRIVATE,
  TICKFLOCK_MATCH_LIST
};

enum {
  TICKFLOCK_STATE_JOINING,
  TICKFLOCK_STATE_PLAYING,
  TICKFLOCK_STATE_RESUMING,
  TICKFLOCK_STATE_LEAVING,
  TICKFLOCK_STATE_CLOSED
};

typedef struct tickflock_welcome {
  const char* game;
  const char* room;
  uint32_t player;
  uint32_t tick_rate;
  /* Differs in another room and after the server has restarted, and then the schema's numbers may differ too. */
  uint64_t epoch;
  double world_size;
  /* The longest side that a view may have; 0 is no limit. */
  double max_view;
  uint32_t max_message_bytes;
} tickflock_welcome;

enum {
  TICKFLOCK_REASON_UNKNOWN,
  TICKFLOCK_REASON_LEFT,
  TICKFLOCK_REASON_VERSION,
  TICKFLOCK_REASON_FULL,
  TICKFLOCK_REASON_DENIED,
  TICKFLOCK_REASON_NO_ROOM,
  TICKFLOCK_REASON_SESSION_GONE,
  TICKFLOCK_REASON_REPLACED,
  TICKFLOCK_REASON_TOO_SLOW,
  TICKFLOCK_REASON_BAD_MESSAGE,
  TICKFLOCK_REASON_ROOM_FAILED,
  TICKFLOCK_REASON_STOPPING,
  TICKFLOCK_REASON_KICKED,
  TICKFLOCK_REASON_CLOSED,
  TICKFLOCK_REASON_MOVED,
  /* The client finds these itself. */
  TICKFLOCK_REASON_UNREACHABLE = 128,
  TICKFLOCK_REASON_UNTRUSTED,
  TICKFLOCK_REASON_OTHER_GAME
};

typedef struct tickflock_goodbye {
  int32_t reason;
  /* The server keeps the session, and the client will try to resume it. */
  int32_t resumable;
  const char* text;
} tickflock_goodbye;

typedef struct tickflock_stats {
  uint64_t bytes_sent, bytes_received, packets_received;
  /* Changed entities, each counted once in a tick. */
  uint64_t updates;
  /* Lost commands were applied, and then undone because the server restarted from a save without them. */
  uint64_t commands_sent, commands_pending, commands_lost;
  uint64_t resumes;
  double round_trip_seconds;
  /* The ticks in which the server expected an input from this client, and those that it ran without one. */
  uint64_t inputs_due, inputs_missed;
  /* How often the server has disagreed with a scene's prediction. */
  uint64_t corrections;
} tickflock_stats;

typedef struct tickflock_room {
  const char* name;
  /* Reserved seats count as players. */
  uint32_t players, capacity;
  int32_t locked;
  /* As in tickflock_options. */
  const char* const* options;
  const char* const* listing;
} tickflock_room;

/* Seconds on a steady clock. Every `now` below is from this. */
double tickflock_now(void);

/* Makes a client that begins to join. It waits only to look the host up. `options` may be NULL. */
tickflock_status tickflock_connect(const char* address, const tickflock_options* options, tickflock_client** client);
/* Receives, runs the handler and sends, without waiting. Call it in every frame, or at least ten times a second. */
tickflock_status tickflock_update(tickflock_client* client, double now);
/* Changes what the server sends. The default is the whole world. */
tickflock_status tickflock_set_view(tickflock_client* client, float min_x, float min_y, float max_x, float max_y);
/* Ends the session once its commands are applied. Keep updating until the client is closed. */
tickflock_status tickflock_leave(tickflock_client* client);
/* Hangs up at once. The server keeps the session until its time to resume runs out. */
tickflock_status tickflock_close(tickflock_client* client);
/* Once it is closed, joins as a new player. The old entities are removed when the welcome comes. */
tickflock_status tickflock_join_anew(tickflock_client* client);
/* What another process needs to resume the session. Whoever has these bytes can play as this player. */
tickflock_status tickflock_export_session(tickflock_client* client, const uint8_t** bytes, size_t* size);
/* Frees the client and its interpolators. NULL is allowed. */
tickflock_status tickflock_destroy(tickflock_client* client);

int32_t tickflock_get_state(const tickflock_client* client);
/* NULL before the first welcome. */
const tickflock_welcome* tickflock_get_welcome(tickflock_client* client);
/* Why the last connection ended; NULL if none has. */
const tickflock_goodbye* tickflock_get_goodbye(tickflock_client* client);
const tickflock_stats* tickflock_get_stats(tickflock_client* client);
/* What TICKFLOCK_MATCH_LIST has found, once the client has closed with TICKFLOCK_REASON_LEFT. It counts from 0, and
 * gives NULL past the last. The next call of this overwrites it. */
const tickflock_room* tickflock_get_room(tickflock_client* client, uint32_t index);

/* ---- The schema, once there has been a welcome */

enum {
  TICKFLOCK_ROLE_COMPONENT,
  TICKFLOCK_ROLE_COMMAND,
  TICKFLOCK_ROLE_EVENT,
  TICKFLOCK_ROLE_INPUT,
  TICKFLOCK_ROLE_ROOM_OPTIONS,
  TICKFLOCK_ROLE_JOIN_OPTIONS,
  TICKFLOCK_ROLE_JOB,
  TICKFLOCK_ROLE_JOB_RESULT
};
enum {
  TICKFLOCK_SCALAR_BOOL,
  TICKFLOCK_SCALAR_INT8,
  TICKFLOCK_SCALAR_UINT8,
  TICKFLOCK_SCALAR_INT16,
  TICKFLOCK_SCALAR_UINT16,
  TICKFLOCK_SCALAR_INT32,
  TICKFLOCK_SCALAR_UINT32,
  TICKFLOCK_SCALAR_INT64,
  TICKFLOCK_SCALAR_UINT64,
  TICKFLOCK_SCALAR_FLOAT32,
  TICKFLOCK_SCALAR_FLOAT64,
  TICKFLOCK_SCALAR_TEXT,
  /* Compounds, which hold other values. */
  TICKFLOCK_SCALAR_LIST,
  TICKFLOCK_SCALAR_ARRAY,
  TICKFLOCK_SCALAR_STRUCT,
  TICKFLOCK_SCALAR_TABLE,
  TICKFLOCK_SCALAR_UNION,
  TICKFLOCK_SCALAR_OPTIONAL
};

typedef struct tickflock_type {
  const char* name;
  int32_t role;
  /* For a replicated component, its bit in a set of components; otherwise -1. */
  int32_t bit;
  /* Its fields have consecutive numbers. */
  uint32_t first_field, field_count;
} tickflock_type;

/* A scalar, a text or a compound. A type lists the members of a struct one by one, as "outer.inner", unless that struct
 * has an array in it. The fields inside compounds have the numbers after those of all the types. */
typedef struct tickflock_field {
  const char* name;
  /* UINT32_MAX inside a compound. */
  uint32_t type;
  int32_t scalar;
  uint32_t angle_bits;
  double steps;
  /* It holds an entity's id. */
  int32_t entity;
  uint32_t max_bytes;
  uint32_t enum_count;
  const char* const* enum_names;
  const int64_t* enum_values;
  /* The enum has bit_flags, so a value is a sum of those above. */
  int32_t flags;
  /* A compound's members have consecutive numbers. A list, an array and an optional have one, for their items. */
  uint32_t first_member, member_count;
  /* A list's limit, or an array's length. */
  uint32_t max_items;
  /* From 1 to 4 for the four floats of a rotation. */
  uint32_t rotation;
} tickflock_field;

/* Both count from 0, and give NULL past the last. */
const tickflock_type* tickflock_get_type(const tickflock_client* client, uint32_t type);
const tickflock_field* tickflock_get_field(const tickflock_client* client, uint32_t field);
/* By a name such as "Position", or "Position.x". */
tickflock_status tickflock_find_type(const tickflock_client* client, const char* name, uint32_t* type);
tickflock_status tickflock_find_field(const tickflock_client* client, const char* name, uint32_t* field);

/* ---- Commands, inputs and events */

/* One field's value. The library fills in both `number` and `integer` for a bool, an enum or an integer; a ulong's
 * bits are kept as they are. To send a value, zero this and set `field` and one of `number`, `integer`, `text` and
 * `items`. */
typedef struct tickflock_value {
  uint32_t field;
  /* 0 if the entity lacks the field's component. Sending ignores it. */
  int32_t present;
  double number;
  int64_t integer;
  const char* text;
  /* When sending, 0 means up to the text's first zero. */
  size_t text_size;
  /* What a compound holds, each with its own `field`: the items of a list or an array, the members of a struct or a
   * table, or one or none for a union or an optional. When sending, members may be in any order or left out, and the
   * items of the other kinds need no `field`. */
  const struct tickflock_value* items;
  size_t item_count;
} tickflock_value;

/* Queues one command with these components, to be applied exactly once. Fields with no value have their defaults.
 * `number`, which may be NULL, gets the command's. They count from 1. */
tickflock_status tickflock_send(tickflock_client* client, const uint32_t* types, size_t type_count,
                                const tickflock_value* values, size_t value_count, uint64_t* number);

/* What the player is doing now, as one input table. Call it in every frame: tickflock_update() samples it once for each
 * of the server's ticks. Fields with no value have their defaults. A press waits for the next sample, and is then over.
 */
tickflock_status tickflock_set_input(tickflock_client* client, uint32_t type, const tickflock_value* values,
                                     size_t value_count);

/* What a handler can be told, with the members of tickflock_event that are set for it. */
enum {
  TICKFLOCK_ON_STATE = 1,
  /* On joining and on each resume, before the state changes and before any entity arrives. */
  TICKFLOCK_ON_WELCOME = 2,
  /* `command` has been applied or refused. */
  TICKFLOCK_ON_APPLIED = 4,
  /* `command` had no effect, for the reason in the one value's text. */
  TICKFLOCK_ON_REFUSAL = 8,
  /* An event of the game: its `type`, and a value for each field. */
  TICKFLOCK_ON_EVENT = 16,
  /* The entity with this `id` and `row` spawned or came into view. */
  TICKFLOCK_ON_ADD = 32,
  /* Likewise, and `components` changed, came or went. */
  TICKFLOCK_ON_CHANGE = 64,
  /* Likewise, and it was destroyed or left the view. The handler can still read it. */
  TICKFLOCK_ON_REMOVE = 128,
  /* The server's operator says the one value's text. */
  TICKFLOCK_ON_ANNOUNCEMENT = 256
};

typedef struct tickflock_event {
  uint32_t kind;
  uint32_t row;
  uint64_t id, components, command;
  uint32_t type, value_count;
  const tickflock_value* values;
} tickflock_event;

/* It may read, send, set the view and leave. It must return, and must not update, draw, close, join anew or destroy. */
typedef void (*tickflock_handler)(void* user, const tickflock_event* event);
/* Replaces the client's one handler. `kinds` is a sum of the values above. */
tickflock_status tickflock_listen(tickflock_client* client, uint32_t kinds, tickflock_handler handler, void* user);

/* ---- The replica. An entity keeps its row until it is removed, and then the row is used again. */

typedef struct tickflock_replica {
  /* The newest tick that it has heard of, and whether it holds exactly what the server had then. */
  uint64_t tick;
  int32_t whole;
  uint32_t entities;
  /* One more than the highest row that may be in use. */
  uint32_t rows;
} tickflock_replica;

typedef struct tickflock_entity {
  uint64_t id;
  /* That of its last change. */
  uint64_t tick;
  /* The bits of those that it has. */
  uint64_t components;
  /* Its id, except for a spawn that a scene predicted. For that it is 0 until the server has made it too. */
  uint64_t server_id;
} tickflock_entity;

const tickflock_replica* tickflock_get_replica(tickflock_client* client);
/* -1 if the replica does not hold it. */
int32_t tickflock_find_row(const tickflock_client* client, uint64_t id);
/* NULL if the row is not in use. The next call of this overwrites it. */
const tickflock_entity* tickflock_get_entity(tickflock_client* client, uint32_t row);
tickflock_status tickflock_get_value(const tickflock_client* client, uint32_t row, uint32_t field,
                                     tickflock_value* value);

/* Each of these fills an array with one item for every row, so `capacity` must be at least the replica's `rows`.
 * An unused row has the id 0. Where there is no value, the number is NaN. */
tickflock_status tickflock_read_ids(const tickflock_client* client, uint64_t* ids, size_t capacity);
tickflock_status tickflock_read_numbers(const tickflock_client* client, uint32_t field, double* numbers,
                                        size_t capacity);
tickflock_status tickflock_read_values(const tickflock_client* client, uint32_t field, tickflock_value* values,
                                       size_t capacity);

/* ---- Interpolation */

/* Begins to keep the recent past of some numeric fields, by names such as "Position.x". It may be made before the
 * welcome, and it outlasts a restart of the server. */
tickflock_status tickflock_create_interpolator(tickflock_client* client, const char* const* fields, size_t field_count,
                                               tickflock_interpolator** interpolator);
tickflock_status tickflock_destroy_interpolator(tickflock_interpolator* interpolator);
/* The server's moment to draw, in ticks and their fractions. It is late enough that the next tick has nearly always
 * come. */
double tickflock_tick_to_draw(tickflock_client* client, double now);
/* Writes each row's fields as they were at that moment, row after row, with NaN where there is no value. `capacity`
 * must be at least the replica's `rows` times the number of fields. */
tickflock_status tickflock_interpolate(const tickflock_interpolator* interpolator, double tick, double* numbers,
                                       size_t capacity);

/* ---- A scene, for a client with that option. It needs no interpolator. docs/real-time.md is the guide. */

/* Brings the replica to what should be drawn at `now`. Call it in every frame, after tickflock_update(). The handler is
 * told of entities and of the game's events from here, when the drawing reaches them. While no frames are drawn, and
 * when the world changes for another, it is told from tickflock_update(). The player's own entities are predicted, if
 * the library has the game's shared systems inside. */
tickflock_status tickflock_draw(tickflock_client* client, double now);
/* It is on at first. While it is off, the player's own entities are drawn like all others. */
tickflock_status tickflock_set_prediction(tickflock_client* client, int32_t on);
/* An empty text while it is predicting. */
const char* tickflock_why_not_predicting(const tickflock_client* client);

/* ---- The servers on the LAN */

typedef struct tickflock_lan_room {
  const char* name;
  uint32_t players;
} tickflock_lan_room;

typedef struct tickflock_server {
  /* The address to connect to. */
  const char* url;
  const char* name;
  const char* game;
  int32_t needs_token;
  uint32_t room_count;
  const tickflock_lan_room* rooms;
} tickflock_server;

/* Begins to ask every network that this machine is on, at this port. If `host` is an IPv4 address and not NULL, it asks
 * that host alone. */
tickflock_status tickflock_create_discovery(uint16_t port, const char* host, tickflock_discovery** discovery);
/* Asks again about once a second, and takes in the answers, without waiting. */
tickflock_status tickflock_update_discovery(tickflock_discovery* discovery, double now);
/* Those that answered in the last few seconds, by name. It counts from 0, and gives NULL past the last. The next call
 * with this discovery overwrites it. */
const tickflock_server* tickflock_get_server(tickflock_discovery* discovery, uint32_t index);
/* NULL is allowed. */
tickflock_status tickflock_destroy_discovery(tickflock_discovery* discovery);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using, performance-enum-size) */

#endif

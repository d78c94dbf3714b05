// Foreshock's C interface. Generated from the crate's source: do not edit.
//
// These hold throughout:
// - A function that can fail takes the context first and returns an FsStatus. After a failure,
//   fs_last_error says why, and nothing has changed.
// - A context, with all that it owns, is for one thread at a time. Contexts share nothing.
// - A pointer is null or valid, and is not kept after the call. Text is UTF-8 and ends in a zero
//   byte. Text that the library gives out lasts as long as the context, unless it says otherwise.
// - Zero means none, for handles and ids of every sort. Times are seconds, on any steady clock.
// - Start a struct from its constructor, or from zeros if it has none. Structs never change size:
//   later releases use up `reserved`, which must be zero.
// - A list comes as (items, capacity, count). `count` is set to the length of the whole list, also
//   with FS_BUFFER_TOO_SMALL, and `items` may be null when `capacity` is 0.
// - The values of a type such as FsKind are the constants FS_KIND_*, listed after the types. Later
//   releases add more, so skip an event whose type you do not know.

#ifndef FORESHOCK_H
#define FORESHOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most named numbers on a cue, a host call or a host event.
#define FS_VALUES_MAX 8

// The release that this header is from: major * 1,000,000 + minor * 1,000 + patch. A library whose
// `fs_version` is at least this will do.
#define FS_VERSION 1000

// The most abilities that a unit can hold down at once.
#define FS_HELD_MAX 4

// The longest datagram.
#define FS_DATAGRAM_BYTES_MAX 1100

// The most user data in a token.
#define FS_USER_DATA_BYTES_MAX 224

// Room for any address and port as text, with its zero byte.
#define FS_ADDRESS_BYTES_MAX 64

// Owns everything else. The library has no other state.
typedef struct FsContext FsContext;

// `FS_OK`, or why a call failed.
typedef uint32_t FsStatus;

// Names something in a context: a pack, rules, controls, a ledger, a world, a server, a client, or
// a callback under way. No handle is given out twice.
typedef uint64_t FsHandle;

// A point or a direction, in metres. Y is up.
typedef struct FsVec3 {
  float x;
  float y;
  float z;
} FsVec3;

// A box that stops units, rays and moving objects.
typedef struct FsWall {
  struct FsVec3 min;
  struct FsVec3 max;
} FsWall;

// A level as a whole.
typedef struct FsLevelInfo {
  // Identifies the vertices and triangles, in their order.
  uint64_t hash;
  // The box around all triangles, or zeros if there are none.
  struct FsWall bounds;
  uint64_t reserved[4];
} FsLevelInfo;

// A shape that moves in a straight line.
typedef struct FsSweep {
  // The centre of a sphere, or the feet of a capsule.
  struct FsVec3 from;
  struct FsVec3 to;
  // 0 for a ray.
  float radius;
  // Of an upright capsule; 0 for a sphere or a ray.
  float height;
  // For `cast_moving`: the moment to test against, in ticks.
  double tick;
  uint64_t reserved[1];
} FsSweep;

// Where a sweep met scenery.
typedef struct FsContact {
  // How much of the way was free, from 0 to 1.
  float fraction;
  // The unit vector out of the surface.
  struct FsVec3 normal;
  uint64_t reserved[2];
} FsContact;

// How much a diagnostic matters.
typedef uint32_t FsSeverity;

// One problem in a pack. Its texts last until the pack is checked again or destroyed.
typedef struct FsDiagnostic {
  FsSeverity severity;
  // From 1; 0 for a problem with the whole file.
  uint32_t line;
  // In characters, from 1.
  uint32_t column;
  const char *file;
  const char *message;
  // A suggestion, or empty.
  const char *help;
  // All of the above with the line quoted, ready to print.
  const char *text;
  uint64_t reserved[2];
} FsDiagnostic;

// A sort of definition. Each has its own ids.
typedef uint32_t FsTable;

// A definition in one table of some rules, counted from 1. Look ids up again when rules change.
typedef uint32_t FsId;

// What a key of a `meta` table holds.
typedef uint32_t FsMetaType;

// One value of a definition's `meta`.
typedef struct FsMeta {
  FsMetaType meta_type;
  double number;
  // Empty unless the value is text.
  const char *text;
  uint64_t reserved[1];
} FsMeta;

// An amount of a stat or resource.
typedef struct FsAmount {
  FsId id;
  double amount;
} FsAmount;

// A unit to be made.
typedef struct FsSpawn {
  FsId unit_type;
  // Units of different teams are enemies, unless a relation is set.
  uint32_t team;
  // Where its feet are, now and on each respawn.
  struct FsVec3 position;
  // From +X toward +Z.
  float facing_degrees;
  // Base values in place of the definition's.
  const struct FsAmount *stats;
  size_t stat_count;
  // Amounts in place of each resource's `start`.
  const struct FsAmount *resources;
  size_t resource_count;
  // Effects besides its passives.
  const FsId *effects;
  size_t effect_count;
  // For a countdown before a round: the tick at which it starts to regenerate, and at which its
  // timed effects begin.
  uint64_t starts_at;
  uint64_t reserved[4];
} FsSpawn;

// A unit. No id is used twice in a world. A ledger takes the game's own ids instead.
typedef uint64_t FsUnitId;

// What a command does, and which fields of `FsCommand` it reads.
typedef uint32_t FsCommandType;

// A named number. A duration is in seconds, a condition 0 or 1, and a unit its id.
typedef struct FsValue {
  const char *name;
  double value;
} FsValue;

// A change to one unit.
typedef struct FsCommand {
  FsCommandType command_type;
  FsId id;
  double amount;
  FsUnitId other;
  struct FsVec3 position;
  uint32_t stacks;
  const char *text;
  const struct FsValue *values;
  size_t value_count;
  uint64_t reserved[4];
} FsCommand;

// What happened to an ability's button.
typedef uint32_t FsButton;

// One tick's controls for one unit.
typedef struct FsInput {
  // With `move_z`, a fraction of `move_speed`. A length above 1 is cut to 1.
  float move_x;
  float move_z;
  // The point in the world that the unit faces and fires at.
  struct FsVec3 aim;
  // Without it, the unit keeps its facing and fires along that.
  bool has_aim;
  // The unit that an ability with `aim = "unit"` is cast on.
  FsUnitId target;
  // An ability pressed on this tick. Unless it is also held, it is released at once.
  FsId press;
  // The abilities whose buttons are down.
  FsId held[FS_HELD_MAX];
  // For the game's own mover: sprint, climb and the like.
  uint8_t host[4];
  // Whether jump was pressed on this tick.
  bool jump;
  // Whether crouch is held.
  bool crouch;
  uint64_t reserved[2];
} FsInput;

// How two units or teams stand to each other. It is the same both ways.
typedef uint32_t FsRelation;

// Two teams that are not simply enemies.
typedef struct FsTeamRelation {
  uint32_t team;
  uint32_t other;
  FsRelation relation;
} FsTeamRelation;

// The settings of one match. Start from `fs_settings_seeded`.
typedef struct FsSettings {
  // The root of every roll. A real server fills it from the system's random source.
  uint8_t secret[32];
  // Ticks a second, from 1 to 240.
  uint32_t tick_rate;
  // How far a player hears of other units, in metres.
  float interest;
  // The arena's size along X, around the origin. With this and `depth` 0, it has no edge.
  float width;
  float depth;
  // How far into the past a player's hits may be tested.
  double max_rewind;
  // How long a press that cannot start yet is kept.
  double input_buffer;
  // The tick that the world is at before its first step.
  uint64_t first_tick;
  const struct FsWall *walls;
  size_t wall_count;
  // A level whose triangles do what walls do, or 0.
  FsHandle level;
  // Teams that are not simply enemies. Of two entries for the same teams, the later counts.
  const struct FsTeamRelation *relations;
  size_t relation_count;
  // How long a player's casts go on after its death, while it cannot yet know of it.
  double trade_window;
  // Whether damage to a unit that was alive on the shooter's screen, and has died since, stands as a
  // number.
  bool overkill;
  uint64_t reserved[3];
} FsSettings;

// Fills `contact` and returns true if the sweep meets something. One that starts touching or inside
// a thing meets it only if it moves further in.
typedef bool (*FsCastFn)(void *user, const struct FsSweep *sweep, struct FsContact *contact);

// How a unit holds itself.
typedef uint32_t FsStance;

// One unit's movement in one tick. Only `position`, `state`, `public_state` and `stance` are read back.
typedef struct FsMotion {
  // For the `fs_motion` and `fs_view` functions, until the callback returns.
  FsHandle handle;
  FsUnitId unit;
  // The mover's own, such as a vertical speed. It starts as zeros and is rolled back with the
  // rest.
  uint8_t state[16];
  // Where its feet are.
  struct FsVec3 position;
  // How far its input would take it, after slows and roots.
  struct FsVec3 walk;
  // How far a push or dash takes it.
  struct FsVec3 shove;
  // `host` from its input.
  uint8_t input[4];
  // The length of a tick.
  float seconds;
  float radius;
  float height;
  // False while a tag or a cast holds it in place.
  bool can_move;
  bool jump;
  bool crouch;
  // Whether it has teleported or respawned since the last call, which should end a fall.
  bool teleported;
  // The tick being run.
  uint64_t tick;
  // The bits of `input` that went down since the last tick, even if they are up again.
  uint8_t pressed[4];
  // Like `state`, but every client that sees the unit gets it with the pose, as for an animation.
  uint8_t public_state[4];
  // What others are told, and what chooses the unit's clip: standing, crouching or airborne.
  FsStance stance;
  uint64_t reserved[1];
} FsMotion;

// The numbers of a `with`.
typedef struct FsValues {
  uint32_t count;
  struct FsValue items[FS_VALUES_MAX];
} FsValues;

// Where a ray or an object struck a unit. All zeros if none did.
typedef struct FsImpact {
  struct FsVec3 point;
  // The unit vector out of the surface.
  struct FsVec3 normal;
  // The part that was hit, if the unit has `parts`.
  FsId part;
} FsImpact;

// A use of one of the names in a pack's `[host]` table.
typedef struct FsCall {
  // For the `fs_call`, `fs_view` and `fs_rules` functions, until the callback returns. In its view,
  // others are where the acting player saw them.
  FsHandle handle;
  const char *name;
  // Whom the step acts for.
  FsUnitId source;
  // The step's `to`, else its `target`.
  FsUnitId target;
  struct FsVec3 point;
  bool has_point;
  // True on a client, which may run the call several times and be wrong about it. Leave loot and
  // the like to the server.
  bool is_prediction;
  struct FsValues values;
  // Where a ray or an object struck `target`.
  struct FsImpact impact;
} FsCall;

// A game's part in a step. Any callback may be null.
//
// A client reruns ticks, so what it calls must give the same answer for the same arguments, and the
// same as on the server. A callback must return, and not throw or jump. It may use its own handle
// and any other except that of what is being stepped.
typedef struct FsHooks {
  // Passed to every callback.
  void *user;
  // Sweeps a sphere or a ray through the game's own level.
  FsCastFn cast;
  // Sweeps a unit's capsule, if `cast` is set too. When null, a stack of spheres stands in.
  FsCastFn cast_capsule;
  // Moves one living unit through one tick, in place of the default mover.
  void (*move_unit)(void *user, struct FsMotion *motion);
  // Runs a `call` step, through `fs_call_deed`.
  void (*action)(void *user, const struct FsCall *call);
  // Answers a host condition in a formula.
  bool (*condition)(void *user, const struct FsCall *call);
  // Finds the units of a host selector, through `fs_call_select`.
  void (*select)(void *user, const struct FsCall *call);
  // Like `move_unit`, for a dead unit. When null, one with `gravity` falls.
  void (*move_corpse)(void *user, struct FsMotion *motion);
  // Like `cast`, through the game's own doors and platforms as they are at the sweep's `tick`.
  FsCastFn cast_moving;
  // Sets `by` to how far a unit with its feet there at `from_tick` is carried by `to_tick`, if
  // `cast_moving` is set too.
  void (*carry)(void *user,
                const struct FsVec3 *feet,
                double from_tick,
                double to_tick,
                struct FsVec3 *by);
  // On a server, for each peer after each step: shows or hides units through `fs_relevance_set`.
  // `viewer` is the unit that the peer plays or follows. The `fs_view` functions take `relevance` too.
  void (*relevance)(void *user, FsHandle relevance, FsUnitId viewer);
  uint64_t reserved[4];
} FsHooks;

// What a deed does, and which fields of `FsDeed` it reads.
typedef uint32_t FsDeedType;

// Something that an action does to a unit, in the name of its step's source.
typedef struct FsDeed {
  FsDeedType deed_type;
  FsId id;
  FsUnitId unit;
  double amount;
  uint32_t stacks;
  uint64_t reserved[4];
} FsDeed;

// Which callback of `FsHooks` answers a name.
typedef uint32_t FsHandlerType;

// A name that the game's hooks answer.
typedef struct FsHandler {
  FsHandlerType handler_type;
  const char *name;
  // The names of the values that it reads.
  const char *const *values;
  size_t value_count;
  uint64_t reserved[2];
} FsHandler;

// How an ability is aimed.
typedef uint32_t FsAim;

// A button on an ability bar. A client knows the cooldowns of its own unit only.
typedef struct FsAbility {
  FsId id;
  FsAim aim;
  // At the unit's present `cast_speed`.
  double cast_time;
  // How long to hold it for a full charge or a whole channel; 0 if it has neither.
  double hold_time;
  // At the unit's present `cooldown_speed`.
  double cooldown;
  // 0 when it is ready.
  double cooldown_left;
  uint32_t charges;
  uint32_t max_charges;
  // Infinite if it has none.
  float range;
  bool targets_allies;
  bool targets_enemies;
  // Whether it casts again while held.
  bool repeats;
  // How near an enemy must be for it to matter: its `range`, or else its longest ray, cone, area or
  // flight. 0 if its definition does not show that.
  float reach;
  uint64_t reserved[3];
} FsAbility;

// Why an ability cannot be cast. Where several hold, the lowest is given.
typedef uint32_t FsRefusal;

// From the worst luck to the best, crits included.
typedef struct FsExtremes {
  uint32_t min;
  uint32_t max;
} FsExtremes;

// What one cast would do to one unit.
typedef struct FsPreview {
  // From the ability and its objects.
  struct FsExtremes damage;
  // From effects: damage over time, and the caster's procs.
  struct FsExtremes effect_damage;
  struct FsExtremes healing;
  struct FsExtremes effect_healing;
  uint64_t reserved[4];
} FsPreview;

// What a unit's body is doing, at the same moment as its position.
typedef struct FsBody {
  // In metres a second, with that of whatever carries it.
  struct FsVec3 velocity;
  // How far above level it aims. It is 0 unless the unit is `animated`.
  float pitch_degrees;
  FsStance stance;
  // What its mover last wrote to the same field of `FsMotion`.
  uint8_t public_state[4];
  // The unit that it rides.
  FsUnitId carrier;
  // The clip that its parts follow, or empty.
  const char *clip;
  // How far that clip has got.
  float clip_seconds;
  uint64_t reserved[4];
} FsBody;

// One hit box: all points within `radius` of the segment from `from` to `to`.
typedef struct FsPart {
  FsId part;
  struct FsVec3 from;
  struct FsVec3 to;
  float radius;
  uint64_t reserved[2];
} FsPart;

// What happened, and which fields of `FsEvent` are set. A ledger raises the first five.
typedef uint32_t FsEventType;

// Why a connection ended.
typedef uint32_t FsReason;

// Ties a predicted number to the one event that ends it. They count from 1 and never repeat.
typedef uint64_t FsNumberHandle;

// One connection to a server. No id is used twice.
typedef uint64_t FsPeerId;

// Which way a number moves health.
typedef uint32_t FsKind;

// How a hit landed.
typedef uint32_t FsOutcome;

// A combat number.
typedef struct FsNumber {
  // The name that client and server both give the hit. 0 in a merged report, and in a ledger's
  // events.
  uint64_t hit;
  // 0 on a client that cannot see it.
  FsUnitId source;
  // 0 on a client that cannot see it.
  FsUnitId target;
  FsKind kind;
  FsId damage_type;
  uint32_t amount;
  FsOutcome outcome;
  // How many hits it stands for. A ledger takes 0 as 1.
  uint32_t occurrences;
  // Whether it took the target's last health. A ledger does not keep this.
  bool is_fatal;
  // Whether the target was dead already, so that it changed nothing.
  bool is_overkill;
  // The name that a `cancel` step gave it, such as `dodged`, in `FS_TABLE_OUTCOME`. A ledger does
  // not keep this.
  FsId cancelled_as;
  // On a client, when it landed or is predicted to.
  uint64_t tick;
} FsNumber;

// Something for the display to play once.
typedef struct FsCue {
  // The name that client and server both give it; 0 for one that a client only overheard.
  uint64_t id;
  FsUnitId source;
  FsUnitId target;
  FsId cue_type;
  // The step's `point`, or where a ray ended.
  struct FsVec3 point;
  struct FsVec3 direction;
  struct FsValues values;
  uint64_t reserved[2];
} FsCue;

// One event. The fields that its type does not name are zero.
typedef struct FsEvent {
  FsEventType event_type;
  FsReason reason;
  FsNumberHandle handle;
  FsPeerId peer;
  FsUnitId unit;
  FsUnitId other;
  FsId ability;
  FsId effect;
  const char *text;
  bool is_predicted;
  // It came out of a replay, after its tick had been shown.
  bool is_late;
  struct FsNumber number;
  struct FsCue cue;
  // Where the hit or the cue struck its target.
  struct FsImpact impact;
  FsId object_type;
} FsEvent;

// One unit, living or dead.
typedef struct FsUnit {
  FsUnitId id;
  FsId unit_type;
  uint32_t team;
  double health;
  double max_health;
  // Infinite unless it is dead and will respawn.
  double respawn_in;
  // Where its feet are.
  struct FsVec3 position;
  // The point to aim at.
  struct FsVec3 centre;
  // Where its shots start.
  struct FsVec3 muzzle;
  // A level direction of length 1.
  struct FsVec3 facing;
  // The velocity of a push or dash under way, for a game that poses the unit itself.
  struct FsVec3 shove;
  float radius;
  float height;
  // The ability that it is casting or channelling, of those that name no `lane`.
  FsId casting;
  // From 0 to 1: of the cast time, the charge or the channel.
  float cast_progress;
  bool is_channelling;
  bool is_alive;
  // Whether its enemies are kept from seeing it.
  bool is_hidden;
  bool can_move;
  // The unit that summoned it, which may have left since.
  FsUnitId owner;
  // The bot of its type, which plays it on each tick for which nobody else does.
  FsId bot;
  uint64_t reserved[2];
} FsUnit;

// One effect on a unit.
typedef struct FsEffect {
  // The same for as long as it lasts.
  uint64_t id;
  // A client knows the source only of its own.
  FsUnitId source;
  FsId effect_type;
  uint32_t stacks;
  // Infinite for one that lasts until it is removed.
  double time_left;
  // What is left of its shield.
  double absorb;
  // Whether a stronger effect of its `group` acts in its place.
  bool is_suppressed;
  uint64_t reserved[2];
} FsEffect;

// A cast bar.
typedef struct FsCast {
  FsId ability;
  // From 0 to 1: of the cast time, the charge or the channel.
  float progress;
  bool is_channelling;
  uint64_t reserved[2];
} FsCast;

// A match as a whole.
typedef struct FsViewInfo {
  // The last tick that was run or predicted.
  uint64_t tick;
  uint32_t tick_rate;
  // With `depth`, 0 if the arena has no edge.
  float width;
  float depth;
  // The moment at which it shows other units, in ticks. Draw moving scenery as it is then.
  double seen_tick;
  uint64_t reserved[3];
} FsViewInfo;

// A projectile, zone or the like.
typedef struct FsObject {
  // The same in every frame that shows it.
  uint64_t id;
  // 0 on a client that cannot see it.
  FsUnitId source;
  // The unit that it follows.
  FsUnitId attached_to;
  FsId object_type;
  uint32_t team;
  // Its centre.
  struct FsVec3 position;
  struct FsVec3 velocity;
  // The way it points, also when still.
  struct FsVec3 heading;
  // Its `box`: across its heading, up, and along its heading. Zeros for a sphere.
  struct FsVec3 size;
  // Its radius, or that of the sphere around its box.
  float radius;
  // What is left of its `health`. Infinite if it has none, and on a client for others' objects.
  float health;
  uint64_t reserved[3];
} FsObject;

// What a peer without a unit is shown: all within `interest` of one spot.
typedef struct FsCamera {
  // The unit that it follows, as one of its team. With 0 it stays at `position`.
  FsUnitId follow;
  struct FsVec3 position;
  // If `has_team`, whose hidden units a fixed camera sees, and whose fog it has.
  uint32_t team;
  bool has_team;
  uint64_t reserved[2];
} FsCamera;

// The last seconds before the player's death, as its killer saw them.
typedef struct FsKillCam {
  // For `fs_kill_cam_seek` and the `fs_view` functions. Destroy it when it has been shown.
  FsHandle handle;
  // The unit to put the camera on.
  FsUnitId killer;
  // How long it plays. The death is at its end.
  double length;
  uint64_t reserved[2];
} FsKillCam;

// How a client behaves. Start from `fs_client_settings_default`.
typedef struct FsClientSettings {
  // How early inputs are to reach the server, if `has_margin`. Otherwise it adapts to the link.
  double margin;
  bool has_margin;
  // Without it the player's unit moves, and its hits show, only when the server says so.
  bool predict;
  // The game's own copy of the level: the client then joins only a server that has the same. With 0
  // it downloads the server's.
  FsHandle level;
  // How many seconds to keep for `fs_client_take_kill_cam`, up to 10.
  double kill_cam;
  uint64_t reserved[6];
} FsClientSettings;

// Where a client stands with its server.
typedef uint32_t FsPhase;

// A client's state. Its unit and its figures of the link are 0 unless it is playing.
typedef struct FsClientInfo {
  FsPhase phase;
  FsReason reason;
  FsUnitId unit;
  // Predicted numbers that are not settled yet.
  uint64_t pending_count;
  // When it next has a tick or a datagram, for a caller that sleeps. Infinite once disconnected.
  double next_tick_at;
  double round_trip;
  // How early its inputs reach the server.
  double margin;
  // How far behind its own unit it shows the others.
  double view_lag;
  // When a readable datagram last came from the server, or else when it was first polled.
  double last_heard;
  // What was wrong with the last data from the server that could not be used, or empty.
  const char *last_malformed;
  uint64_t reserved[2];
} FsClientInfo;

// Which clients are told of one of a unit's values.
typedef uint32_t FsVisible;

// How a message travels.
typedef uint32_t FsDelivery;

// Bytes that the game at the other end sent.
typedef struct FsMessage {
  FsDelivery delivery;
  // On a server, who sent it.
  FsPeerId peer;
  // The server's tick that it left with, or that it arrived after.
  uint64_t tick;
  // They last until the next `fs_poll_message` in this context.
  const uint8_t *bytes;
  size_t length;
  uint64_t reserved[2];
} FsMessage;

// Which units that are no allies a peer is told of, among those in range.
typedef uint32_t FsFog;

// How a server uses the network. Start from `fs_server_settings_default`.
typedef struct FsServerSettings {
  // What one peer is sent at most.
  uint32_t bytes_per_second;
  // With fog, how long before a walking enemy could come into sight it is told of.
  double look_ahead;
  FsFog fog;
  // How many threads write snapshots and encrypt, up to 256. With 0 or 1 it starts none. The world is
  // stepped, and hooks are called, on the calling thread in any case.
  uint32_t threads;
  uint64_t reserved[6];
} FsServerSettings;

// One connection's figures.
typedef struct FsPeerInfo {
  // The unit that it possesses.
  FsUnitId unit;
  double round_trip;
  uint64_t bytes_sent;
  uint64_t bytes_received;
  // Hits and cues that it has not acknowledged.
  uint64_t backlog;
  // Its byte budget now: the settings' ceiling, or less if its link has proved slower.
  uint32_t bytes_per_second;
  // Bytes of messages that wait to be sent to it.
  uint64_t message_backlog;
  uint64_t reserved[2];
} FsPeerInfo;

// What a login service allows: one player, once, on one server.
typedef struct FsGrant {
  // The server as the player reaches it, such as "203.0.113.5:7777" or "[2001:db8::5]:7777".
  const char *server;
  // The game's own number for the player, such as an account id.
  uint64_t player;
  // Anything else that the server should know. The player can neither read nor change it.
  const uint8_t *user_data;
  size_t user_data_length;
  // How long the player has to connect, up to an hour. 0 means a minute.
  double lifetime;
  uint64_t reserved[4];
} FsGrant;

// Why a connection is over, or never began.
typedef uint32_t FsConnectionError;

// How a client's connection stands.
typedef struct FsConnection {
  FsConnectionError error;
  FsReason reason;
  // The error in words for a player, or empty.
  const char *text;
  uint64_t reserved[4];
} FsConnection;

// A server's socket, with its counts since it was bound. Bytes are those of UDP payloads.
typedef struct FsTraffic {
  // The address that it listens on.
  const char *address;
  // With those still joining or being told why they ended.
  uint64_t connection_count;
  uint64_t received;
  uint64_t received_bytes;
  // Datagrams that were garbage, forged or replayed.
  uint64_t dropped;
  // Connection requests that were turned down.
  uint64_t refused;
  uint64_t sent;
  uint64_t sent_bytes;
  // Datagrams that the system would not send.
  uint64_t unsent;
  uint64_t reserved[4];
} FsTraffic;

// Who is behind a connection, by its token.
typedef struct FsIdentity {
  uint64_t player;
  uint8_t user_data[FS_USER_DATA_BYTES_MAX];
  size_t user_data_length;
  // Where its datagrams come from.
  char address[FS_ADDRESS_BYTES_MAX];
  uint64_t reserved[4];
} FsIdentity;

// One line of a combat log. A text that it does not have is empty.
typedef struct FsLogEntry {
  // What happened, such as "damage", "cast" or "death".
  const char *kind;
  // The label of the unit that did it.
  const char *source;
  // The label of the unit that it happened to.
  const char *target;
  const char *ability;
  const char *effect;
  const char *damage_type;
  const char *cancelled_as;
  // Whatever else there is to say.
  const char *detail;
  // All of it as a sentence, whose wording may change.
  const char *text;
  // For damage and healing, the id that `fs_replayer_explain` takes.
  uint64_t hit;
  uint32_t amount;
  FsOutcome outcome;
  bool is_fatal;
  uint64_t reserved[4];
} FsLogEntry;

// One recorded step. Its entries and texts last until the next call on the reader or replayer.
typedef struct FsRecordedTick {
  // Counts the recording's worlds from 1, and is 0 past the end.
  uint64_t scene;
  uint64_t number;
  // Its time in its scene, which is negative in a warm-up.
  double seconds;
  uint32_t tick_rate;
  // Past the end: whether the file stops before its recording did, as after a crash.
  bool is_cut;
  // The release of Foreshock that recorded it.
  const char *release;
  const struct FsLogEntry *entries;
  size_t entry_count;
  uint64_t reserved[4];
} FsRecordedTick;

// How far a replay has come, and where it first departed from its recording.
typedef struct FsReplayerInfo {
  // How many ticks have been played, through all scenes.
  uint64_t position;
  // With `difference_tick`, 0 while it plays as recorded.
  uint64_t difference_scene;
  uint64_t difference_tick;
  // What differs, in words, or empty. It lasts until the next call on the replayer.
  const char *difference;
  uint64_t reserved[4];
} FsReplayerInfo;

// The call did its work.
#define FS_OK 0

// A required pointer or handle is null.
#define FS_NULL 1

// The handle was destroyed, belonged to a callback that has returned, or is another context's.
#define FS_STALE_HANDLE 2

// The handle is of a sort that this function does not take.
#define FS_WRONG_HANDLE 3

// A callback tried to use or destroy what is calling it.
#define FS_BUSY 4

// The buffer cannot hold the answer. Nothing is lost: call again with a larger one.
#define FS_BUFFER_TOO_SMALL 5

// A number, constant or text is out of range, or `reserved` is not zero.
#define FS_INVALID_ARGUMENT 6

// There is no such name, definition, unit or peer.
#define FS_NOT_FOUND 7

// A pack, level, recording or save cannot be used. The message lists a pack's errors by line.
#define FS_INVALID_CONTENT 8

// The call is sound but cannot be done now, as when the world is full or a client is not playing.
#define FS_REFUSED 9

// A bug in Foreshock. The handle that it happened in can only be destroyed; others are unharmed.
#define FS_PANIC 10

// The system refused a file, a socket or a thread.
#define FS_IO 11

// Deals `amount` of the damage type `id` (0: untyped).
#define FS_DEED_DAMAGE 1

// Heals `amount`, of the damage type `id` (0: untyped).
#define FS_DEED_HEAL 2

// Applies `stacks` (0: one) of the effect `id`.
#define FS_DEED_APPLY 3

// Removes the effect `id`.
#define FS_DEED_REMOVE 4

// Adds `amount`, which may be negative, to the resource `id`.
#define FS_DEED_GAIN 5

// The content does not load.
#define FS_SEVERITY_ERROR 0

// It loads, but probably does not do what was meant.
#define FS_SEVERITY_WARNING 1

// It is fine, but clients will wait for the server there.
#define FS_SEVERITY_NOTE 2

#define FS_TABLE_STAT 0

#define FS_TABLE_RESOURCE 1

#define FS_TABLE_TAG 2

#define FS_TABLE_DAMAGE_TYPE 3

#define FS_TABLE_UNIT_TYPE 4

#define FS_TABLE_ABILITY 5

#define FS_TABLE_OBJECT_TYPE 6

#define FS_TABLE_EFFECT_TYPE 7

#define FS_TABLE_CUE_TYPE 8

// The names that `cancel` steps give to hits.
#define FS_TABLE_OUTCOME 9

#define FS_TABLE_BOT 10

// The names of units' `parts`.
#define FS_TABLE_PART 11

#define FS_META_ABSENT 0

// `number` is 0 or 1.
#define FS_META_FLAG 1

#define FS_META_NUMBER 2

#define FS_META_TEXT 3

// `number` is its length.
#define FS_META_LIST 4

// `number` is its length.
#define FS_META_TABLE 5

// Takes the unit out of the world.
#define FS_COMMAND_REMOVE 1

// Sets the base of the stat `id` to `amount`.
#define FS_COMMAND_SET_STAT 2

// Returns the base of the stat `id` to the definition's.
#define FS_COMMAND_RESET_STAT 3

// Sets the resource `id` to `amount`. Zero health kills, and more revives.
#define FS_COMMAND_SET_RESOURCE 4

// Adds the ability `id`.
#define FS_COMMAND_LEARN 5

// Takes the ability `id` away, unless an effect lends it.
#define FS_COMMAND_FORGET 6

// Applies `stacks` (0: one) of the effect `id` for `amount` seconds (0: its own duration), in the
// name of `other` (0: the unit).
#define FS_COMMAND_APPLY 7

// Removes the effect `id`, from every source.
#define FS_COMMAND_REMOVE_EFFECT 8

// Puts the unit at `position`, facing `amount` degrees, and takes it out of the mover's hands. Send
// one each tick.
#define FS_COMMAND_POSE 9

// Gives a posed unit back to the mover.
#define FS_COMMAND_UNPOSE 10

// Moves the unit to `position`, out of reach of shots at where it was.
#define FS_COMMAND_TELEPORT 11

// Makes `position` the place where it respawns.
#define FS_COMMAND_SET_HOME 12

// Fires the host event named `text` with `values`, and `other` (0: the unit) as its target.
#define FS_COMMAND_FIRE 13

// Replaces its cooldowns, resources and effects with `text`, from `fs_world_export`.
#define FS_COMMAND_IMPORT 14

// Seats it on `other`, with its feet at `position` from the carrier's: forward, up and to the right.
// A teleport, a pose or the death of either ends the ride too.
#define FS_COMMAND_RIDE 15

// Ends a ride, where the unit is.
#define FS_COMMAND_DISMOUNT 16

// Moves the unit to the team `id`, with its objects and the effects that it has applied.
#define FS_COMMAND_SET_TEAM 17

// Sets how the unit and `other` stand to each other, whatever their teams, to the `FsRelation` in `id`.
#define FS_COMMAND_SET_RELATION 18

// It went down, and stays down.
#define FS_BUTTON_PRESS 0

// It went down and up at once.
#define FS_BUTTON_TAP 1

#define FS_BUTTON_RELEASE 2

// Every button went up and waiting presses are forgotten, as on a loss of focus.
#define FS_BUTTON_RELEASE_ALL 3

// Jump went down. It takes no ability.
#define FS_BUTTON_JUMP 4

// In a command: as their teams are.
#define FS_RELATION_NONE 0

#define FS_RELATION_ENEMIES 1

#define FS_RELATION_ALLIES 2

// Only `who = "all"` reaches one from the other.
#define FS_RELATION_NEUTRAL 3

#define FS_HANDLER_ACTION 1

#define FS_HANDLER_CONDITION 2

#define FS_HANDLER_SELECTOR 3

#define FS_AIM_DIRECTION 0

#define FS_AIM_UNIT 1

#define FS_AIM_POINT 2

#define FS_AIM_CASTER 3

// It can be cast.
#define FS_REFUSAL_NONE 0

#define FS_REFUSAL_DEAD 1

// The unit does not have it.
#define FS_REFUSAL_UNKNOWN 2

// A tag such as `stunned` blocks it.
#define FS_REFUSAL_BLOCKED 3

// Another cast or channel is under way.
#define FS_REFUSAL_BUSY 4

#define FS_REFUSAL_ON_COOLDOWN 5

#define FS_REFUSAL_MOVING 6

#define FS_REFUSAL_NO_TARGET 7

#define FS_REFUSAL_OUT_OF_RANGE 8

#define FS_REFUSAL_COST 9

// Its `requires` is false.
#define FS_REFUSAL_REQUIREMENT 10

// It has `sight`, and scenery hides the unit or point. It is given before `FS_REFUSAL_COST`.
#define FS_REFUSAL_NO_SIGHT 11

#define FS_STANCE_STANDING 0

#define FS_STANCE_CROUCHING 1

#define FS_STANCE_AIRBORNE 2

#define FS_STANCE_RIDING 3

#define FS_STANCE_DEAD 4

// The client's own hit connected: draw `number` and keep `handle`. Sets `is_late`.
#define FS_EVENT_PREDICTED 1

// The server agrees: release `handle`.
#define FS_EVENT_CONFIRMED 2

// The hit landed as `number`: rewrite it and release `handle`. A client gives the cause in `text`.
#define FS_EVENT_CORRECTED 3

// The hit did not land: grey it out and release `handle`. A client gives the cause in `text`.
#define FS_EVENT_REJECTED 4

// A hit that was not predicted: draw `number`.
#define FS_EVENT_REPORTED 5

// Play `cue`. A client sets `is_predicted` and `is_late`.
#define FS_EVENT_CUE 6

// Client: the predicted cue `cue.id` did happen.
#define FS_EVENT_CUE_CONFIRMED 7

// Client: the predicted cue `cue.id` did not happen.
#define FS_EVENT_CUE_CANCELLED 8

// `unit` died, killed by `other`.
#define FS_EVENT_DIED 9

// Client: the scene or unit has changed, or the connection has ended. No event will end the handles
// and predicted cues so far.
#define FS_EVENT_CLEARED 10

// Client: other rules are in force. Look ids up again.
#define FS_EVENT_RULES_CHANGED 11

// World or server: `number` landed, by way of `ability` and `effect`.
#define FS_EVENT_HIT 12

// `unit` completed a cast of `ability`. A client tells of the units that are `animated`, and gives the
// time in `number.tick`.
#define FS_EVENT_CAST 13

// World or server: `unit` respawned or was revived.
#define FS_EVENT_REVIVED 14

// World or server: `other` summoned `unit` by way of `ability`. Without a bot it is the game's to drive.
#define FS_EVENT_SUMMONED 15

// World or server: `unit` left the world.
#define FS_EVENT_REMOVED 16

// World or server: a chain of steps was stopped at its limit. `text` names the rules that looped.
#define FS_EVENT_OVERRUN 17

// Server: `peer` has joined, and can be given a unit.
#define FS_EVENT_JOINED 18

// Server: `peer` has gone for `reason`, and left `unit` behind. `text` says what was wrong with its
// last unreadable datagram, or is empty.
#define FS_EVENT_LEFT 19

// World or server: the match reached the limit that `text` names, such as `objects`. Sets `unit` if
// one unit reached it, and `peer` if it is a limit on what that peer is sent.
#define FS_EVENT_LIMIT_REACHED 20

// Client: another's moving object, of `object_type`, has touched the player on this screen. Play the
// impact now, at `cue.point`. `cue.id` is the object's id.
#define FS_EVENT_TOUCHED 21

// With the setting `overkill`: `number` hit a unit that was dead already, and changed nothing. On a
// client it follows the event that settled or reported that number. Leave it out of damage meters.
#define FS_EVENT_OVERKILL 22

// Client: the server has changed the data of `unit`, or with 0 that of the match.
#define FS_EVENT_DATA_CHANGED 23

#define FS_KIND_DAMAGE 0

#define FS_KIND_HEAL 1

#define FS_OUTCOME_NORMAL 0

#define FS_OUTCOME_CRIT 1

#define FS_OUTCOME_IMMUNE 2

// Shaking hands, downloading, or waiting for a unit: also after a change of rules or scene.
#define FS_PHASE_JOINING 0

// It has a view and ticks, and a unit or a camera.
#define FS_PHASE_PLAYING 1

// For good. To come back, make a new client and a new connection.
#define FS_PHASE_DISCONNECTED 2

#define FS_VISIBLE_OWNER 0

#define FS_VISIBLE_ALLIES 1

#define FS_VISIBLE_ALL 2

// There was no message to take.
#define FS_DELIVERY_NONE 0

// Once, and in order with the other reliable messages. Up to 2 MiB.
#define FS_DELIVERY_RELIABLE 1

// At most once, in any order. Up to 1,000 bytes.
#define FS_DELIVERY_UNRELIABLE 2

// It has not ended.
#define FS_REASON_NONE 0

#define FS_REASON_LEFT 1

#define FS_REASON_TIMED_OUT 2

#define FS_REASON_PROTOCOL_MISMATCH 3

// The client brought rules that are not the server's.
#define FS_REASON_CONTENT_MISMATCH 4

#define FS_REASON_MALFORMED 5

#define FS_REASON_FLOODING 6

// The client fell too far behind on what it must be told.
#define FS_REASON_BACKLOG 7

#define FS_REASON_FULL 8

#define FS_REASON_KICKED 9

#define FS_REASON_SHUTDOWN 10

// The client brought a level that is not the server's.
#define FS_REASON_LEVEL_MISMATCH 11

// All.
#define FS_FOG_OFF 0

// Those that its own unit has a line of sight to, or soon could have.
#define FS_FOG_PLAYER 1

// Those that any unit of its team has a line of sight to, or soon could have.
#define FS_FOG_TEAM 2

// It is opening, or open.
#define FS_CONNECTION_ERROR_NONE 0

// Nothing answered within eight seconds.
#define FS_CONNECTION_ERROR_UNREACHABLE 1

// The token was made with another key, or for another server.
#define FS_CONNECTION_ERROR_TOKEN_INVALID 2

#define FS_CONNECTION_ERROR_TOKEN_EXPIRED 3

#define FS_CONNECTION_ERROR_TOKEN_USED 4

// The token is older than the server, which cannot know whether it has been used.
#define FS_CONNECTION_ERROR_TOKEN_PREDATES_SERVER 5

// The server closed the connection, and its reason was lost on the way.
#define FS_CONNECTION_ERROR_CLOSED 6

// The server or the client ended it, for `reason`.
#define FS_CONNECTION_ERROR_DISCONNECTED 7

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The release of the library, in the form of `FS_VERSION`.
uint32_t fs_version(void);

// Makes an empty context.
struct FsContext *fs_context_create(void);

// Frees a context and all that it owns. Like any freed pointer, it must not be used again.
FsStatus fs_context_destroy(struct FsContext *context);

// Why the last call that failed did so, for a person to read. Never null; valid until the next
// failure.
const char *fs_last_error(const struct FsContext *context);

// Frees what a handle names. What was made from it lives on, so any order will do.
FsStatus fs_destroy(const struct FsContext *context, FsHandle handle);

// Makes a level for `FsSettings`. Each three indices are a triangle, which stops things from both
// sides. Wind them anticlockwise as seen from the open side, in right-handed axes.
FsStatus fs_level_create(const struct FsContext *context,
                         const struct FsVec3 *vertices,
                         size_t vertex_count,
                         const uint32_t *indices,
                         size_t index_count,
                         FsHandle *out);

// Makes a level from a glTF file, as a scenario's `level` does.
FsStatus fs_level_read(const struct FsContext *context, const char *path, FsHandle *out);

// Makes a copy of a view's level, such as one that a client downloaded. `FS_NOT_FOUND` if it has none.
FsStatus fs_view_level(const struct FsContext *context,
                       FsHandle view,
                       FsHandle *out);

// A level's hash and bounds.
FsStatus fs_level_info(const struct FsContext *context, FsHandle level, struct FsLevelInfo *out);

// Lists a level's vertices.
FsStatus fs_level_vertices(const struct FsContext *context,
                           FsHandle level,
                           struct FsVec3 *items,
                           size_t capacity,
                           size_t *count);

// Lists a level's indices, three to a triangle.
FsStatus fs_level_indices(const struct FsContext *context,
                          FsHandle level,
                          uint32_t *items,
                          size_t capacity,
                          size_t *count);

// Sweeps a shape through a level, as for a camera or a crosshair. `contact` is set if `met` is.
FsStatus fs_level_cast(const struct FsContext *context,
                       FsHandle level,
                       const struct FsSweep *sweep,
                       struct FsContact *contact,
                       bool *met);

// Makes a pack from a TOML file or a folder of them, or an empty one if `path` is null.
FsStatus fs_pack_create(const struct FsContext *context, const char *path, FsHandle *out);

// Adds a file from memory. Diagnostics call it `name`. One whose name ends in `.csv` or `.tsv` is
// there for a table to name.
FsStatus fs_pack_add_file(const struct FsContext *context,
                          FsHandle pack,
                          const char *name,
                          const char *toml);

// Adds a scenario, or any file whose keys replace those of the files and of earlier overlays.
FsStatus fs_pack_add_overlay(const struct FsContext *context,
                             FsHandle pack,
                             const char *name,
                             const char *toml);

// Reads from disk each CSV file that a table names and the pack lacks. Its path starts from the name
// under which the TOML file was added.
FsStatus fs_pack_read_tables(const struct FsContext *context,
                             FsHandle pack);

// Overrides one value, such as "ability.fireball.cooldown" with "1s".
FsStatus fs_pack_set(const struct FsContext *context,
                     FsHandle pack,
                     const char *key,
                     const char *value);

// Lists every error, warning and note.
FsStatus fs_pack_check(const struct FsContext *context,
                       FsHandle pack,
                       struct FsDiagnostic *items,
                       size_t capacity,
                       size_t *count);

// Makes rules from a pack.
FsStatus fs_pack_compile(const struct FsContext *context, FsHandle pack, FsHandle *out);

// Identifies the behaviour of the content. Here and in the other `fs_rules` functions, `rules` may
// also be anything with a view, which is how a client reads the rules that it downloaded.
FsStatus fs_rules_hash(const struct FsContext *context, FsHandle rules, uint64_t *out);

// How many definitions a table has. Their ids run from 1 to this.
FsStatus fs_rules_count(const struct FsContext *context,
                        FsHandle rules,
                        FsTable table,
                        uint32_t *out);

// The id of the definition with this name.
FsStatus fs_rules_find(const struct FsContext *context,
                       FsHandle rules,
                       FsTable table,
                       const char *name,
                       FsId *out);

// The name of a definition.
FsStatus fs_rules_name(const struct FsContext *context,
                       FsHandle rules,
                       FsTable table,
                       FsId id,
                       const char **out);

// One value of a definition's `meta`, by a path such as "icon" or "sounds.0.file".
FsStatus fs_rules_meta(const struct FsContext *context,
                       FsHandle rules,
                       FsTable table,
                       FsId id,
                       const char *path,
                       struct FsMeta *out);

// Writes the content as one TOML document, with its zero byte. It loads to the same hash and ids.
FsStatus fs_rules_to_toml(const struct FsContext *context,
                          FsHandle rules,
                          char *items,
                          size_t capacity,
                          size_t *count);

// Writes the names in a text of `fs_world_export` that the rules lack, and that an import so leaves
// out, each followed by a zero byte.
FsStatus fs_rules_unknown_names(const struct FsContext *context,
                                FsHandle rules,
                                const char *saved_unit,
                                uint8_t *items,
                                size_t capacity,
                                size_t *count);

// Makes a unit in a world or a server. It is in the view at once, and gets its effects in the next
// step.
FsStatus fs_world_spawn(const struct FsContext *context,
                        FsHandle world,
                        const struct FsSpawn *spawn,
                        FsUnitId *out);

// Changes a unit of a world or a server, at the start of the next step.
FsStatus fs_world_command(const struct FsContext *context,
                          FsHandle world,
                          FsUnitId unit,
                          const struct FsCommand *command);

// Makes controls, which keep the presses that come between ticks and give out one a tick.
FsStatus fs_controls_create(const struct FsContext *context, FsHandle *out);

// Notes a button event.
FsStatus fs_controls_button(const struct FsContext *context,
                            FsHandle controls,
                            FsButton button,
                            FsId ability);

// Keeps bits for the next input's `host`, lowest byte first, so that a tap between ticks is not lost.
FsStatus fs_controls_tap_host(const struct FsContext *context,
                              FsHandle controls,
                              uint32_t bits);

// Sets `press`, `held` and `jump` for the next tick, adds any tapped bits to `host`, and leaves the
// rest of `input` alone.
FsStatus fs_controls_next(const struct FsContext *context,
                          FsHandle controls,
                          struct FsInput *input);

// How two units stand to each other. A client knows of pairs only where its own unit is one of them.
FsStatus fs_view_relation(const struct FsContext *context,
                          FsHandle view,
                          FsUnitId unit,
                          FsUnitId other,
                          FsRelation *out);

// Copies all that a world, a server or a replayer needs to play on the same, with any bytes of the
// game's own. Peers are not saved. It holds the match's secret, so keep it from players.
FsStatus fs_world_save(const struct FsContext *context,
                       FsHandle world,
                       const uint8_t *game_data,
                       size_t length,
                       FsHandle *out);

// Makes a world that goes on from a save. Changed content is matched by name. To serve it, see
// `fs_server_change_scene_to`.
FsStatus fs_world_load(const struct FsContext *context,
                       FsHandle rules,
                       FsHandle saved,
                       FsHandle *out);

// What the loaded world will be made with, on the terms of `fs_world_settings`.
FsStatus fs_saved_world_settings(const struct FsContext *context,
                                 FsHandle saved,
                                 struct FsSettings *out);

// Has the world go on under other settings. Its secret and first tick stay, and its tick rate must.
FsStatus fs_saved_world_set_settings(const struct FsContext *context,
                                     FsHandle saved,
                                     const struct FsSettings *settings);

// Lists the game's own bytes.
FsStatus fs_saved_world_game_data(const struct FsContext *context,
                                  FsHandle saved,
                                  uint8_t *items,
                                  size_t capacity,
                                  size_t *count);

// Lists a save's bytes, which every later release reads.
FsStatus fs_saved_world_to_bytes(const struct FsContext *context,
                                 FsHandle saved,
                                 uint8_t *items,
                                 size_t capacity,
                                 size_t *count);

// The reverse of `fs_saved_world_to_bytes`. The bytes are checked, and may come from anywhere.
FsStatus fs_saved_world_from_bytes(const struct FsContext *context,
                                   const uint8_t *bytes,
                                   size_t length,
                                   FsHandle *out);

// Replaces a file whole or not at all, and waits for the disk. A file that is not a saved world is
// left alone.
FsStatus fs_saved_world_write(const struct FsContext *context, FsHandle saved, const char *path);

// Reads a file that `fs_saved_world_write` or `serve --state` made.
FsStatus fs_saved_world_read(const struct FsContext *context, const char *path, FsHandle *out);

// The default settings, with a secret that anyone can work out from `seed`.
struct FsSettings fs_settings_seeded(uint64_t seed);

// What a world, a server or a replayer was made with. The lists last until settings are next read in
// this context. A `level` is a new handle, which is yours to destroy.
FsStatus fs_world_settings(const struct FsContext *context,
                           FsHandle world,
                           struct FsSettings *out);

// Makes an empty world, for a game that is offline or has its own rollback.
FsStatus fs_world_create(const struct FsContext *context,
                         FsHandle rules,
                         const struct FsSettings *settings,
                         FsHandle *out);

// Makes a copy of a world, or of a server's or a replayer's.
FsStatus fs_world_clone(const struct FsContext *context, FsHandle world, FsHandle *out);

// Makes `world` equal to `saved`, reusing its memory, and drops its events.
FsStatus fs_world_restore(const struct FsContext *context, FsHandle world, FsHandle saved);

// Gives a unit of a world or a server its input for the next step. All but the press stays in force
// until the next input. A unit that has left, or that a peer possesses, ignores it.
FsStatus fs_world_set_input(const struct FsContext *context,
                            FsHandle world,
                            FsUnitId unit,
                            const struct FsInput *input);

// The input that a `[bot.NAME]` would give a unit of a world or a server for the next step.
// `hooks` may be null.
FsStatus fs_world_bot_input(const struct FsContext *context,
                            FsHandle world,
                            FsUnitId unit,
                            FsId bot,
                            const struct FsHooks *hooks,
                            struct FsInput *out);

// Runs one tick of a world. `hooks` may be null.
FsStatus fs_world_step(const struct FsContext *context,
                       FsHandle world,
                       const struct FsHooks *hooks);

// Carries a world or a server over to other rules, matching definitions by name. A server sends
// them to its clients. Events not yet polled are dropped, since their ids are the old rules'.
FsStatus fs_world_reload(const struct FsContext *context, FsHandle world, FsHandle rules);

// Sums up the state of a world or a server. The same rules, settings and calls give the same hash
// on every platform and from every language.
FsStatus fs_world_hash(const struct FsContext *context, FsHandle world, uint64_t *out);

// Writes a unit's cooldowns, resources and effects as text to store, with its zero byte, for
// `FS_COMMAND_IMPORT`. Every later release reads it.
FsStatus fs_world_export(const struct FsContext *context,
                         FsHandle world,
                         FsUnitId unit,
                         char *items,
                         size_t capacity,
                         size_t *count);

// Adds a deed to an action. Deeds run in order when it returns, as the verbs of the same names
// would.
FsStatus fs_call_deed(const struct FsContext *context, FsHandle call, const struct FsDeed *deed);

// Adds a unit to what a selector found. The step's `who`, `where`, `pick` and `max` then apply.
FsStatus fs_call_select(const struct FsContext *context, FsHandle call, FsUnitId unit);

// Draws a number from 0 up to, but not including, 1. Client and server draw the same.
FsStatus fs_call_random(const struct FsContext *context, FsHandle call, double *out);

// Gives `FS_INVALID_CONTENT` unless every action, condition and selector in `[host]` has a handler
// of its type with the same values. Call it whenever content is loaded. Spare handlers do no harm,
// and a client needs only the `predictable` ones.
FsStatus fs_rules_check_handlers(const struct FsContext *context,
                                 FsHandle rules,
                                 const struct FsHandler *handlers,
                                 size_t handler_count,
                                 bool only_predictable);

// Runs the default mover, which the unit's keys choose: with `gravity` it walks, jumps and falls.
FsStatus fs_motion_run_built_in(const struct FsContext *context, struct FsMotion *motion);

// Changes the height of its capsule from now on, for scenery and for shots.
FsStatus fs_motion_set_height(const struct FsContext *context,
                              struct FsMotion *motion,
                              float height);

// The point that its input aims at. `aim` is set if `has_aim` is.
FsStatus fs_motion_aim(const struct FsContext *context,
                       FsHandle motion,
                       struct FsVec3 *aim,
                       bool *has_aim);

// Fires one of the `events` in `[host]` on the unit, once all units have moved. It runs only on the
// server.
FsStatus fs_motion_fire(const struct FsContext *context,
                        struct FsMotion *motion,
                        const char *name,
                        const struct FsValue *values,
                        size_t value_count);

// Moves `position` on one level: `shove` stops at scenery, and `walk` slides along it.
FsStatus fs_motion_slide(const struct FsContext *context, struct FsMotion *motion);

// Sweeps a shape through the walls and the game's level together. `contact` is set if `met` is.
FsStatus fs_motion_cast(const struct FsContext *context,
                        FsHandle motion,
                        const struct FsSweep *sweep,
                        struct FsContact *contact,
                        bool *met);

// Moves `position` until just short of the first scenery in the way, as for a jump or a fall.
// `contact` is set if `met` is.
FsStatus fs_motion_advance(const struct FsContext *context,
                           struct FsMotion *motion,
                           struct FsVec3 displacement,
                           struct FsContact *contact,
                           bool *met);

// Lists a unit's abilities: its definition's, then those learnt, then those lent.
FsStatus fs_view_abilities(const struct FsContext *context,
                           FsHandle view,
                           FsUnitId unit,
                           struct FsAbility *items,
                           size_t capacity,
                           size_t *count);

// Lists the resources that an ability would cost a unit now.
FsStatus fs_view_costs(const struct FsContext *context,
                       FsHandle view,
                       FsUnitId unit,
                       FsId ability,
                       struct FsAmount *items,
                       size_t capacity,
                       size_t *count);

// Why a press would not start an ability now, with this input's aim, target and movement.
FsStatus fs_view_refusal(const struct FsContext *context,
                         FsHandle view,
                         FsUnitId unit,
                         FsId ability,
                         const struct FsInput *input,
                         FsRefusal *out);

// What one cast, fully charged or channelled, would deal to `target` (0: a bystander). It plays the
// cast out several times, so ask when a tooltip opens and not in every frame.
FsStatus fs_view_preview(const struct FsContext *context,
                         FsHandle view,
                         FsUnitId unit,
                         FsId ability,
                         FsUnitId target,
                         struct FsPreview *out);

// What a unit's body is doing.
FsStatus fs_view_body(const struct FsContext *context,
                      FsHandle view,
                      FsUnitId unit,
                      struct FsBody *out);

// Lists a unit's `parts`, where shots are tested against them.
FsStatus fs_view_parts(const struct FsContext *context,
                       FsHandle view,
                       FsUnitId unit,
                       struct FsPart *items,
                       size_t capacity,
                       size_t *count);

// Takes up to `capacity` events, oldest first, from a ledger, a world, a server, a client or a
// replayer. Call it until `count` is less than `capacity`. A step's events last until the next step,
// and all others until they are taken.
FsStatus fs_poll_events(const struct FsContext *context,
                        FsHandle source,
                        struct FsEvent *items,
                        size_t capacity,
                        size_t *count);

// Makes an empty ledger with a window of one second. Its units and damage types are any numbers of
// the game's.
FsStatus fs_ledger_create(const struct FsContext *context, FsHandle *out);

// Sets the age at which `fs_ledger_sweep` gives up on a prediction.
FsStatus fs_ledger_set_window(const struct FsContext *context, FsHandle ledger, double window);

// Raises `FS_EVENT_PREDICTED`. A number with a `hit` is settled by that id, and one without by
// order. `out` is 0 if nothing was raised: for a `hit` that is known already, as in a replay, or
// for an amount of 0 without one.
FsStatus fs_ledger_predict(const struct FsContext *context,
                           FsHandle ledger,
                           const struct FsNumber *number,
                           double now,
                           FsNumberHandle *out);

// Settles by order: confirms the oldest predictions with this source, target and kind, as many as
// `occurrences`. Draw the server's number only if `out` is false.
FsStatus fs_ledger_confirm(const struct FsContext *context,
                           FsHandle ledger,
                           const struct FsNumber *number,
                           bool *out);

// Rejects what was predicted without a `hit` a whole window ago. Call it every frame.
FsStatus fs_ledger_sweep(const struct FsContext *context, FsHandle ledger, double now);

// Settles by id: takes the server's word on `hit`, and raises `FS_EVENT_CONFIRMED`,
// `FS_EVENT_CORRECTED` or `FS_EVENT_REPORTED`. A repeat raises nothing.
FsStatus fs_ledger_report(const struct FsContext *context,
                          FsHandle ledger,
                          const struct FsNumber *number);

// Gives up on a pending hit, and raises `FS_EVENT_REJECTED`.
FsStatus fs_ledger_reject(const struct FsContext *context, FsHandle ledger, uint64_t hit);

// Frees a settled hit's id, once neither a replay nor a report can bring it up again.
FsStatus fs_ledger_forget(const struct FsContext *context, FsHandle ledger, uint64_t hit);

// Drops all predictions, ids and unpolled events, and raises nothing.
FsStatus fs_ledger_clear(const struct FsContext *context, FsHandle ledger);

// How many predictions await the server.
FsStatus fs_ledger_pending_count(const struct FsContext *context, FsHandle ledger, size_t *out);

// Lists every unit, in no lasting order.
FsStatus fs_view_units(const struct FsContext *context,
                       FsHandle view,
                       struct FsUnit *items,
                       size_t capacity,
                       size_t *count);

// One unit. `FS_NOT_FOUND` if it has left or, on a client, is out of sight.
FsStatus fs_view_unit(const struct FsContext *context,
                      FsHandle view,
                      FsUnitId unit,
                      struct FsUnit *out);

// A unit's stat after modifiers, its resource, or 1 if it has a tag and 0 if not. One that a
// client is not told of is 0: see `fs_view_knows`.
FsStatus fs_view_amount(const struct FsContext *context,
                        FsHandle view,
                        FsUnitId unit,
                        FsTable table,
                        FsId id,
                        double *out);

// Whether the view has the stat, resource or tag that `fs_view_amount` would give. Of other units,
// a client has health, tags, what it predicts with and what the pack marks `visible`.
FsStatus fs_view_knows(const struct FsContext *context,
                       FsHandle view,
                       FsUnitId unit,
                       FsTable table,
                       FsId id,
                       bool *out);

// Lists a unit's effects, oldest first.
FsStatus fs_view_effects(const struct FsContext *context,
                         FsHandle view,
                         FsUnitId unit,
                         struct FsEffect *items,
                         size_t capacity,
                         size_t *count);

// Lists a unit's casts and channels under way, in all lanes.
FsStatus fs_view_casts(const struct FsContext *context,
                       FsHandle view,
                       FsUnitId unit,
                       struct FsCast *items,
                       size_t capacity,
                       size_t *count);

// The tick and the arena. Here and in the other `fs_view` functions, `view` is a world, a server,
// a replayer, a hook's handle, a client that is playing, or from `fs_view_with_hooks`. A client
// shows only what it knows of.
FsStatus fs_view_info(const struct FsContext *context, FsHandle view, struct FsViewInfo *out);

// Makes a handle for the same view that asks `hooks` about the game's scenery, conditions and
// selectors. Without them there is no such scenery, and such a condition is false. It follows `view`
// from tick to tick, and keeps a copy of `hooks`, whose `user` must stay valid while it is used.
FsStatus fs_view_with_hooks(const struct FsContext *context,
                            FsHandle view,
                            const struct FsHooks *hooks,
                            FsHandle *out);

// Lists the walls from the settings.
FsStatus fs_view_walls(const struct FsContext *context,
                       FsHandle view,
                       struct FsWall *items,
                       size_t capacity,
                       size_t *count);

// Whether no scenery stands between two points.
FsStatus fs_view_line_of_sight(const struct FsContext *context,
                               FsHandle view,
                               struct FsVec3 from,
                               struct FsVec3 to,
                               bool *out);

// Lists every object.
FsStatus fs_view_objects(const struct FsContext *context,
                         FsHandle view,
                         struct FsObject *items,
                         size_t capacity,
                         size_t *count);

// Makes a peer an observer, or moves its camera. If it had a unit, that goes back to the game.
FsStatus fs_server_observe(const struct FsContext *context,
                           FsHandle server,
                           FsPeerId peer,
                           const struct FsCamera *camera);

// What the server has a client observe. `FS_NOT_FOUND` unless it is an observer.
FsStatus fs_client_camera(const struct FsContext *context, FsHandle client, struct FsCamera *out);

// Takes the replay of the player's last death, from its `FS_EVENT_DIED` on. `FS_NOT_FOUND` without
// the setting `kill_cam`, or if the client could not see the killer.
FsStatus fs_client_take_kill_cam(const struct FsContext *context,
                                 FsHandle client,
                                 struct FsKillCam *out);

// Makes a kill-cam's view what to draw this long after its start.
FsStatus fs_kill_cam_seek(const struct FsContext *context, FsHandle kill_cam, double elapsed);

// In the hook `relevance`, for this tick: tells the peer of a unit at any distance and in spite of
// fog, or keeps the unit and its objects from it.
FsStatus fs_relevance_set(const struct FsContext *context,
                          FsHandle relevance,
                          FsUnitId unit,
                          bool is_shown);

// The default settings of a client.
struct FsClientSettings fs_client_settings_default(void);

// Makes a client, which joins only a server with the same `rules`, or with 0 downloads them. Each
// frame, run the ticks that `fs_client_poll_tick` gives, then poll its datagrams and its events.
FsStatus fs_client_create(const struct FsContext *context,
                          FsHandle rules,
                          const struct FsClientSettings *settings,
                          FsHandle *out);

// Where a client stands, and its reading of the link.
FsStatus fs_client_info(const struct FsContext *context, FsHandle client, struct FsClientInfo *out);

// Takes one datagram, best as it arrives. One that cannot be read is dropped.
FsStatus fs_client_handle_packet(const struct FsContext *context,
                                 FsHandle client,
                                 double now,
                                 const uint8_t *bytes,
                                 size_t length);

// The tick that needs an input now, or 0. A shot aimed at a unit in the client's view, as it is
// after this call, is tested against just that pose. Call it in every phase: it also drives the
// handshake and the timeout.
FsStatus fs_client_poll_tick(const struct FsContext *context,
                             FsHandle client,
                             double now,
                             uint64_t *out);

// Runs the tick that is due, after rolling back to any news from the server. `hooks` may be null.
FsStatus fs_client_tick(const struct FsContext *context,
                        FsHandle client,
                        const struct FsInput *input,
                        const struct FsHooks *hooks);

// Takes the next datagram to send; `count` is 0 when there is none. `capacity` must be at least
// `FS_DATAGRAM_BYTES_MAX`.
FsStatus fs_client_poll_transmit(const struct FsContext *context,
                                 FsHandle client,
                                 uint8_t *items,
                                 size_t capacity,
                                 size_t *count);

// Until the next `fs_client_poll_tick`, makes the client's view what to draw at `now`: smooth
// between ticks.
FsStatus fs_client_view_at(const struct FsContext *context, FsHandle client, double now);

// Changes `predict` of its settings. What is pending is still settled.
FsStatus fs_client_set_predict(const struct FsContext *context, FsHandle client, bool predict);

// Ends the connection. Poll its datagrams once more, so that the server need not wait for a timeout.
FsStatus fs_client_leave(const struct FsContext *context,
                         FsHandle client);

// Sets a value of a unit, such as a name. An empty value removes the key.
FsStatus fs_server_set_unit_data(const struct FsContext *context,
                                 FsHandle server,
                                 FsUnitId unit,
                                 const char *key,
                                 FsVisible visible,
                                 const uint8_t *bytes,
                                 size_t length);

// Sets a value that every peer is told of, such as the score. An empty value removes the key.
FsStatus fs_server_set_match_data(const struct FsContext *context,
                                  FsHandle server,
                                  const char *key,
                                  const uint8_t *bytes,
                                  size_t length);

// Lists the bytes of a value that a server has set or a client has been told, or none. With a `unit`
// of 0 it is the match's.
FsStatus fs_game_data_get(const struct FsContext *context,
                          FsHandle holder,
                          FsUnitId unit,
                          const char *key,
                          uint8_t *items,
                          size_t capacity,
                          size_t *count);

// Writes the keys that have a value, in order, each followed by a zero byte.
FsStatus fs_game_data_keys(const struct FsContext *context,
                           FsHandle holder,
                           FsUnitId unit,
                           uint8_t *items,
                           size_t capacity,
                           size_t *count);

// Sends a message to a peer, with the next tick. `FS_REFUSED` if it has left, or too much is waiting.
FsStatus fs_server_send(const struct FsContext *context,
                        FsHandle server,
                        FsPeerId peer,
                        const uint8_t *bytes,
                        size_t length,
                        FsDelivery delivery);

// Sends a message to the server, also while joining. `FS_REFUSED` if the connection has ended, or too
// much is waiting.
FsStatus fs_client_send(const struct FsContext *context,
                        FsHandle client,
                        const uint8_t *bytes,
                        size_t length,
                        FsDelivery delivery);

// Takes the next message that has come to a server or a client.
FsStatus fs_poll_message(const struct FsContext *context, FsHandle receiver, struct FsMessage *out);

// The default settings of a server.
struct FsServerSettings fs_server_settings_default(void);

// Makes a server with an empty world, which the `fs_world` functions fill. At the tick rate, call
// `fs_server_tick`, then poll its datagrams and its events.
FsStatus fs_server_create(const struct FsContext *context,
                          FsHandle rules,
                          const struct FsSettings *settings,
                          const struct FsServerSettings *server_settings,
                          FsHandle *out);

// Goes on in a new, empty world. Peers stay connected, and wait to be given a unit again.
FsStatus fs_server_change_scene(const struct FsContext *context,
                                FsHandle server,
                                FsHandle rules,
                                const struct FsSettings *settings);

// Like `fs_server_change_scene`, but goes on in a copy of a world, such as one that was loaded.
FsStatus fs_server_change_scene_to(const struct FsContext *context,
                                   FsHandle server,
                                   FsHandle world);

// Opens a connection, for each new one of the transport.
FsStatus fs_server_connect(const struct FsContext *context,
                           FsHandle server,
                           double now,
                           FsPeerId *out);

// Gives a peer a unit to play, in place of any that it had.
FsStatus fs_server_possess(const struct FsContext *context,
                           FsHandle server,
                           FsPeerId peer,
                           FsUnitId unit);

// Ends a connection, unless it has ended, and tells the peer why.
FsStatus fs_server_disconnect(const struct FsContext *context,
                              FsHandle server,
                              FsPeerId peer,
                              FsReason reason);

// Lists every open connection.
FsStatus fs_server_peers(const struct FsContext *context,
                         FsHandle server,
                         FsPeerId *items,
                         size_t capacity,
                         size_t *count);

// One connection's figures.
FsStatus fs_server_peer_info(const struct FsContext *context,
                             FsHandle server,
                             FsPeerId peer,
                             struct FsPeerInfo *out);

// Takes one datagram, best as it arrives. What a peer sends never makes this fail.
FsStatus fs_server_handle_packet(const struct FsContext *context,
                                 FsHandle server,
                                 double now,
                                 FsPeerId peer,
                                 const uint8_t *bytes,
                                 size_t length);

// Runs one tick and writes every peer's datagrams. `hooks` may be null.
FsStatus fs_server_tick(const struct FsContext *context,
                        FsHandle server,
                        double now,
                        const struct FsHooks *hooks);

// Takes the next datagram to send; `count` is 0 when there is none. `capacity` must be at least
// `FS_DATAGRAM_BYTES_MAX`. Those not taken by the next tick are dropped.
FsStatus fs_server_poll_transmit(const struct FsContext *context,
                                 FsHandle server,
                                 FsPeerId *peer,
                                 uint8_t *items,
                                 size_t capacity,
                                 size_t *count);

// Writes a new key as text, with its zero byte. Whoever holds it can join as anyone, so it never
// goes to a player.
FsStatus fs_key_generate(const struct FsContext *context,
                         char *items,
                         size_t capacity,
                         size_t *count);

// Seals a grant into a token, dated by the system clock, and writes that as text with its zero
// byte. It holds a connection's encryption keys, so send it over a private channel such as HTTPS.
FsStatus fs_token_issue(const struct FsContext *context,
                        const char *key,
                        const struct FsGrant *grant,
                        char *items,
                        size_t capacity,
                        size_t *count);

// Writes the address of the server that a token admits to, with its zero byte.
FsStatus fs_token_server(const struct FsContext *context,
                         const char *token,
                         char *items,
                         size_t capacity,
                         size_t *count);

// Opens a socket that joins a client to the server named in a token. With an `address` it sends
// there instead, as on an IPv6-only network. Destroying it tells the server that the player has left.
FsStatus fs_client_transport_create(const struct FsContext *context,
                                    FsHandle client,
                                    const char *token,
                                    const char *address,
                                    FsHandle *out);

// Gives the client what has arrived. Call it each frame, before the client's ticks. Once the
// connection is over, every call says why.
FsStatus fs_client_transport_receive(const struct FsContext *context,
                                     FsHandle transport,
                                     double now,
                                     struct FsConnection *out);

// Sends the client's datagrams. Call it each frame, after the client's ticks.
FsStatus fs_client_transport_send(const struct FsContext *context, FsHandle transport);

// Listens on `address`, and makes peers of those who bring a token issued with `key` from now on.
// Port 0 picks a free one. Tokens may name `address` or any of `public_addresses`, of which a
// wildcard such as "0.0.0.0:7777" needs at least one.
FsStatus fs_server_transport_create(const struct FsContext *context,
                                    FsHandle server,
                                    const char *address,
                                    const char *key,
                                    const char *const *public_addresses,
                                    size_t public_address_count,
                                    FsHandle *out);

// Answers handshakes, and gives the server what its peers have sent. Call it before each tick, and
// between ticks to measure round trips more exactly.
FsStatus fs_server_transport_receive(const struct FsContext *context,
                                     FsHandle transport,
                                     double now);

// Sends the server's datagrams, and discards those for peers of any other transport. Call it after
// each tick.
FsStatus fs_server_transport_send(const struct FsContext *context, FsHandle transport, double now);

// The socket's address and counts.
FsStatus fs_server_transport_traffic(const struct FsContext *context,
                                     FsHandle transport,
                                     struct FsTraffic *out);

// What a peer's token said. It is there from before `FS_EVENT_JOINED` until a second after
// `FS_EVENT_LEFT`.
FsStatus fs_server_transport_identity(const struct FsContext *context,
                                      FsHandle transport,
                                      FsPeerId peer,
                                      struct FsIdentity *out);

// Opens a recording to read its log as it was, with no rules compiled or run.
FsStatus fs_reader_create(const struct FsContext *context, const char *path, FsHandle *out);

// Reads the next tick: what entered the world, and then what happened.
FsStatus fs_reader_next(const struct FsContext *context,
                        FsHandle reader,
                        struct FsRecordedTick *out);

// Starts a recording. It will hold the match's secret, so keep it from players. An older recording
// at `path` is replaced, and any other file is left alone.
FsStatus fs_recorder_create(const struct FsContext *context, const char *path, FsHandle *out);

// Names a unit in the log, from the next tick recorded to the end of that tick's scene.
FsStatus fs_recorder_label(const struct FsContext *context,
                           FsHandle recorder,
                           FsUnitId unit,
                           const char *label);

// Counts the log's times from this tick, as for a match that has a warm-up.
FsStatus fs_recorder_set_time_zero(const struct FsContext *context,
                                   FsHandle recorder,
                                   uint64_t tick);

// Adds the step that a world or a server has just run. Call it after every step. After a failure it
// writes nothing more, and what it wrote before still opens.
FsStatus fs_recorder_record(const struct FsContext *context, FsHandle recorder, FsHandle world);

// Marks the recording as whole, and closes its file. One that is only destroyed reads as cut short.
FsStatus fs_recorder_finish(const struct FsContext *context, FsHandle recorder);

// Opens a recording to play again, with a view and events like a world's. `changes` is 0, or a pack
// whose files replace the recorded ones and whose set values come last.
FsStatus fs_replayer_create(const struct FsContext *context,
                            const char *path,
                            FsHandle changes,
                            FsHandle *out);

// Plays one tick; `out` is false at the end. `hooks` may be null, and must answer as they did.
FsStatus fs_replayer_step(const struct FsContext *context,
                          FsHandle replayer,
                          const struct FsHooks *hooks,
                          bool *out);

// Goes, forward or back, to where `position` ticks have been played or to the end. It raises no
// events.
FsStatus fs_replayer_seek(const struct FsContext *context,
                          FsHandle replayer,
                          uint64_t position,
                          const struct FsHooks *hooks);

// Plays on until a hit lands, and breaks it down in text that lasts until the next call on the
// replayer. `FS_NOT_FOUND` leaves the replayer at the end.
FsStatus fs_replayer_explain(const struct FsContext *context,
                             FsHandle replayer,
                             uint64_t hit,
                             const struct FsHooks *hooks,
                             const char **out);

// How far a replay has come, and whether it plays as recorded.
FsStatus fs_replayer_info(const struct FsContext *context,
                          FsHandle replayer,
                          struct FsReplayerInfo *out);

// The last tick played: with its recorded log, or if `replayed` with what happened this time.
FsStatus fs_replayer_tick(const struct FsContext *context,
                          FsHandle replayer,
                          bool replayed,
                          struct FsRecordedTick *out);

// What the log calls a unit of the replayed world. It lasts until the next call on the replayer.
FsStatus fs_replayer_label(const struct FsContext *context,
                           FsHandle replayer,
                           FsUnitId unit,
                           const char **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FORESHOCK_H */

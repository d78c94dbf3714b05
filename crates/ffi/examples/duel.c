// A server and a predicting client in one process, joined by a link with a 200 ms round trip.
// usage: duel PATH/TO/duel.toml

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "foreshock.h"

enum { TICKS = 300, DELAY_TICKS = 3, DATAGRAMS_PER_TICK = 16, UNITS_MAX = 8, EVENTS_MAX = 16 };

static void check(FsContext *fs, FsStatus status) {
  if (status != FS_OK) {
    fprintf(stderr, "%s\n", fs_last_error(fs));
    exit(1);
  }
}

// The game's level is one wall, along z = 3.
static bool cast(void *fs, const FsSweep *sweep, FsContact *contact) {
  (void)fs;
  float gap = 3 - sweep->radius - sweep->from.z, way = sweep->to.z - sweep->from.z;
  if (way <= 0 || way < gap) return false;
  contact->fraction = gap > 0 ? gap / way : 0;
  contact->normal = (FsVec3){0, 0, -1};
  return true;
}

// The first host byte of an input is a sprint button.
static void move_unit(void *fs, FsMotion *motion) {
  if (motion->input[0]) motion->walk.z *= 2;
  check(fs, fs_motion_slide(fs, motion));
}

static void smite(void *fs, const FsCall *call) {
  double luck;
  check(fs, fs_call_random(fs, call->handle, &luck));
  FsDeed deed = {.deed_type = FS_DEED_DAMAGE, .unit = call->target};
  deed.amount = call->values.items[0].value * (1 + luck);
  check(fs, fs_call_deed(fs, call->handle, &deed));
}

static bool is_wounded(void *fs, const FsCall *call) {
  FsUnit unit;
  check(fs, fs_view_unit(fs, call->handle, call->target, &unit));
  return unit.health < unit.max_health;
}

static void everyone(void *fs, const FsCall *call) {
  FsUnit units[UNITS_MAX];
  size_t count;
  check(fs, fs_view_units(fs, call->handle, units, UNITS_MAX, &count));
  for (size_t i = 0; i < count; i++) check(fs, fs_call_select(fs, call->handle, units[i].id));
}

// What one side sent in one tick.
typedef struct Batch {
  size_t count, lengths[DATAGRAMS_PER_TICK];
  uint8_t bytes[DATAGRAMS_PER_TICK][FS_DATAGRAM_BYTES_MAX];
} Batch;

typedef struct Duel {
  FsContext *fs;
  FsHooks hooks;
  FsHandle server, client;
  FsPeerId peer;
  FsUnitId mage, wolf;
  FsId bolt;
  unsigned predicted, confirmed;
  Batch up[DELAY_TICKS], down[DELAY_TICKS];
} Duel;

static FsUnitId spawn(Duel *duel, const char *unit_type, uint32_t team, FsVec3 position) {
  FsContext *fs = duel->fs;
  FsSpawn spawn = {.team = team, .position = position};
  FsUnitId unit;
  check(fs, fs_rules_find(fs, duel->server, FS_TABLE_UNIT_TYPE, unit_type, &spawn.unit_type));
  check(fs, fs_world_spawn(fs, duel->server, &spawn, &unit));
  return unit;
}

static void start(Duel *duel, const char *path) {
  FsContext *fs = duel->fs = fs_context_create();
  duel->hooks = (FsHooks){.user = fs, .cast = cast, .move_unit = move_unit, .action = smite,
                          .condition = is_wounded, .select = everyone};
  FsHandle pack, rules;
  check(fs, fs_pack_create(fs, path, &pack));
  check(fs, fs_pack_compile(fs, pack, &rules));
  check(fs, fs_rules_find(fs, rules, FS_TABLE_ABILITY, "bolt", &duel->bolt));

  FsSettings settings = fs_settings_seeded(1);
  FsServerSettings server_settings = fs_server_settings_default();
  FsClientSettings client_settings = fs_client_settings_default();
  check(fs, fs_server_create(fs, rules, &settings, &server_settings, &duel->server));
  check(fs, fs_client_create(fs, rules, &client_settings, &duel->client));
  check(fs, fs_server_connect(fs, duel->server, 0, &duel->peer));
  duel->mage = spawn(duel, "mage", 1, (FsVec3){0, 0, 0});
  duel->wolf = spawn(duel, "wolf", 2, (FsVec3){8, 0, 0});
}

static void run_server(Duel *duel, double now, const Batch *in, Batch *out) {
  FsContext *fs = duel->fs;
  FsHandle server = duel->server;
  for (size_t i = 0; i < in->count; i++)
    check(fs, fs_server_handle_packet(fs, server, now, duel->peer, in->bytes[i], in->lengths[i]));
  check(fs, fs_server_tick(fs, server, now, &duel->hooks));

  FsEvent events[EVENTS_MAX];
  for (size_t count = EVENTS_MAX; count == EVENTS_MAX;) {
    check(fs, fs_poll_events(fs, server, events, EVENTS_MAX, &count));
    for (size_t i = 0; i < count; i++)
      if (events[i].event_type == FS_EVENT_JOINED)
        check(fs, fs_server_possess(fs, server, events[i].peer, duel->mage));
  }
  for (out->count = 0; out->count < DATAGRAMS_PER_TICK; out->count++) {
    FsPeerId to;
    size_t *length = &out->lengths[out->count];
    uint8_t *bytes = out->bytes[out->count];
    check(fs, fs_server_poll_transmit(fs, server, &to, bytes, FS_DATAGRAM_BYTES_MAX, length));
    if (*length == 0) break;
  }
}

// Runs to and fro, sprinting toward the wall, and fires at the wolf.
static FsInput play(Duel *duel, uint64_t tick) {
  FsInput input = {.move_z = tick % 60 < 30 ? 1 : -1, .host = {tick % 60 < 30}};
  FsUnit wolf;
  if (fs_view_unit(duel->fs, duel->client, duel->wolf, &wolf) == FS_OK) {
    input.aim = wolf.centre;
    input.has_aim = true;
    input.press = tick % 10 == 0 ? duel->bolt : 0;
  }
  return input;
}

static void run_client(Duel *duel, double now, const Batch *in, Batch *out) {
  FsContext *fs = duel->fs;
  FsHandle client = duel->client;
  for (size_t i = 0; i < in->count; i++)
    check(fs, fs_client_handle_packet(fs, client, now, in->bytes[i], in->lengths[i]));
  for (;;) {
    uint64_t tick;
    check(fs, fs_client_poll_tick(fs, client, now, &tick));
    if (tick == 0) break;
    FsInput input = play(duel, tick);
    check(fs, fs_client_tick(fs, client, &input, &duel->hooks));
  }
  for (out->count = 0; out->count < DATAGRAMS_PER_TICK; out->count++) {
    size_t *length = &out->lengths[out->count];
    uint8_t *bytes = out->bytes[out->count];
    check(fs, fs_client_poll_transmit(fs, client, bytes, FS_DATAGRAM_BYTES_MAX, length));
    if (*length == 0) break;
  }

  // A game would draw `number` here, and keep it under `handle` until it is settled.
  FsEvent events[EVENTS_MAX];
  for (size_t count = EVENTS_MAX; count == EVENTS_MAX;) {
    check(fs, fs_poll_events(fs, client, events, EVENTS_MAX, &count));
    for (size_t i = 0; i < count; i++) {
      duel->predicted += events[i].event_type == FS_EVENT_PREDICTED;
      duel->confirmed += events[i].event_type == FS_EVENT_CONFIRMED;
    }
  }
}

int main(int argc, char **argv) {
  static Duel duel;
  if (argc != 2) {
    fprintf(stderr, "usage: duel PATH/TO/duel.toml\n");
    return 2;
  }
  start(&duel, argv[1]);
  for (int tick = 0; tick < TICKS; tick++) {
    Batch *up = &duel.up[tick % DELAY_TICKS], *down = &duel.down[tick % DELAY_TICKS];
    Batch arrived = *down;
    run_server(&duel, tick / 30.0, up, down);
    run_client(&duel, tick / 30.0, &arrived, up);
  }

  uint64_t hash;
  check(duel.fs, fs_world_hash(duel.fs, duel.server, &hash));
  printf("predicted %u, confirmed %u, hash %016" PRIx64 "\n", duel.predicted, duel.confirmed, hash);
  return fs_context_destroy(duel.fs) != FS_OK;
}

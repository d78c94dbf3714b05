// Every way of holding the interface wrong must give a status, and leave things usable.
// usage: misuse PATH/TO/every_call.toml

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "foreshock.h"

static FsContext *fs;
static FsHandle pack, rules, world, server, client, ledger, controls;
static FsUnitId mage, wolf;
static FsId pray;
static int checks;

static void require(bool holds, int line, const char *what) {
  checks++;
  if (!holds) {
    fprintf(stderr, "misuse.c:%d: %s\nlast error: %s\n", line, what, fs_last_error(fs));
    exit(1);
  }
}

#define CHECK(condition) require(condition, __LINE__, #condition)
#define GIVES(status, call) CHECK((call) == (status))
#define OK(call) GIVES(FS_OK, call)
#define SAYS(text) CHECK(strstr(fs_last_error(fs), text) != NULL)

static FsUnitId spawn(const char *unit_type, uint32_t team) {
  FsSpawn spawn = {.team = team, .position = {2.0f * team, 0, 0}};
  FsUnitId unit;
  OK(fs_rules_find(fs, rules, FS_TABLE_UNIT_TYPE, unit_type, &spawn.unit_type));
  OK(fs_world_spawn(fs, world, &spawn, &unit));
  return unit;
}

static void start(const char *path) {
  FsSettings settings = fs_settings_seeded(1);
  FsServerSettings server_settings = fs_server_settings_default();
  FsClientSettings client_settings = fs_client_settings_default();
  fs = fs_context_create();
  OK(fs_pack_create(fs, path, &pack));
  OK(fs_pack_compile(fs, pack, &rules));
  OK(fs_world_create(fs, rules, &settings, &world));
  OK(fs_server_create(fs, rules, &settings, &server_settings, &server));
  OK(fs_client_create(fs, 0, &client_settings, &client));
  OK(fs_ledger_create(fs, &ledger));
  OK(fs_controls_create(fs, &controls));
  OK(fs_rules_find(fs, rules, FS_TABLE_ABILITY, "pray", &pray));
  mage = spawn("mage", 1);
  wolf = spawn("wolf", 2);
}

// One function of each sort of handle, on a handle that none of them may accept.
static void is_refused_everywhere(FsHandle handle, FsStatus status) {
  uint64_t word;
  size_t count;
  double number;
  FsEvent event;
  GIVES(status, fs_pack_compile(fs, handle, &word));
  GIVES(status, fs_rules_hash(fs, handle, &word));
  GIVES(status, fs_controls_button(fs, handle, FS_BUTTON_TAP, pray));
  GIVES(status, fs_ledger_clear(fs, handle));
  GIVES(status, fs_world_step(fs, handle, NULL));
  GIVES(status, fs_world_hash(fs, handle, &word));
  GIVES(status, fs_world_restore(fs, world, handle));
  GIVES(status, fs_world_reload(fs, world, handle));
  GIVES(status, fs_server_tick(fs, handle, 0, NULL));
  GIVES(status, fs_client_leave(fs, handle));
  GIVES(status, fs_view_units(fs, handle, NULL, 0, &count));
  GIVES(status, fs_poll_events(fs, handle, &event, 1, &count));
  GIVES(status, fs_call_random(fs, handle, &number));
  GIVES(status, fs_motion_slide(fs, &(FsMotion){.handle = handle}));
  GIVES(status, fs_level_info(fs, handle, &(FsLevelInfo){0}));
  GIVES(status, fs_view_with_hooks(fs, handle, &(FsHooks){0}, &word));
  GIVES(status, fs_client_transport_send(fs, handle));
  GIVES(status, fs_server_transport_send(fs, handle, 0));
  GIVES(status, fs_recorder_finish(fs, handle));
  GIVES(status, fs_reader_next(fs, handle, &(FsRecordedTick){0}));
  GIVES(status, fs_replayer_seek(fs, handle, 1, NULL));
  GIVES(status, fs_poll_message(fs, handle, &(FsMessage){0}));
  GIVES(status, fs_game_data_keys(fs, handle, 0, NULL, 0, &count));
  GIVES(status, fs_kill_cam_seek(fs, handle, 0));
  GIVES(status, fs_relevance_set(fs, handle, mage, true));
  GIVES(status, fs_saved_world_settings(fs, handle, &(FsSettings){0}));
  GIVES(status, fs_destroy(fs, handle));
}

static void nulls(void) {
  FsHandle out = 7;
  FsId id;
  size_t count;
  is_refused_everywhere(0, FS_NULL);
  GIVES(FS_NULL, fs_world_step(NULL, world, NULL));
  GIVES(FS_NULL, fs_context_destroy(NULL));
  CHECK(strstr(fs_last_error(NULL), "null"));
  GIVES(FS_NULL, fs_ledger_create(fs, NULL));
  GIVES(FS_NULL, fs_world_create(fs, rules, NULL, &out));
  SAYS("`settings`");
  CHECK(out == 7);
  GIVES(FS_NULL, fs_rules_find(fs, rules, FS_TABLE_STAT, NULL, &id));
  GIVES(FS_NULL, fs_world_set_input(fs, world, mage, NULL));
  GIVES(FS_NULL, fs_world_command(fs, world, mage, &(FsCommand){.command_type = FS_COMMAND_FIRE}));
  GIVES(FS_NULL, fs_world_spawn(fs, world, &(FsSpawn){.unit_type = 1, .stat_count = 2}, &out));
  GIVES(FS_NULL, fs_view_units(fs, world, NULL, 4, &count));
  GIVES(FS_NULL, fs_view_units(fs, world, NULL, 0, NULL));
  GIVES(FS_NULL, fs_client_handle_packet(fs, client, 0, NULL, 9));
  OK(fs_client_handle_packet(fs, client, 0, NULL, 0));
}

static void stale_handles(void) {
  FsHandle gone, successor, foreign;
  OK(fs_world_clone(fs, world, &gone));
  OK(fs_destroy(fs, gone));
  OK(fs_world_clone(fs, world, &successor));
  is_refused_everywhere(gone, FS_STALE_HANDLE);
  is_refused_everywhere(UINT64_MAX, FS_STALE_HANDLE);

  FsContext *other = fs_context_create();
  OK(fs_ledger_create(other, &foreign));
  is_refused_everywhere(foreign, FS_STALE_HANDLE);
  OK(fs_context_destroy(other));
}

static void wrong_handles(void) {
  FsHandle all[] = {pack, rules, world, server, client, ledger, controls};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
    FsHandle it = all[i];
    uint64_t word;
    if (it != pack) GIVES(FS_WRONG_HANDLE, fs_pack_compile(fs, it, &word));
    if (it != rules) GIVES(FS_WRONG_HANDLE, fs_world_reload(fs, world, it));
    if (it != world) GIVES(FS_WRONG_HANDLE, fs_world_step(fs, it, NULL));
    if (it != world && it != server) GIVES(FS_WRONG_HANDLE, fs_world_hash(fs, it, &word));
    if (it != server) GIVES(FS_WRONG_HANDLE, fs_server_tick(fs, it, 0, NULL));
    if (it != client) GIVES(FS_WRONG_HANDLE, fs_client_leave(fs, it));
    if (it != ledger) GIVES(FS_WRONG_HANDLE, fs_ledger_clear(fs, it));
    if (it != controls) GIVES(FS_WRONG_HANDLE, fs_controls_button(fs, it, FS_BUTTON_TAP, pray));
    GIVES(FS_WRONG_HANDLE, fs_call_select(fs, it, mage));
  }
  GIVES(FS_WRONG_HANDLE, fs_view_info(fs, ledger, &(FsViewInfo){0}));
  GIVES(FS_REFUSED, fs_view_info(fs, client, &(FsViewInfo){0}));
}

// The buffers are on the heap, where valgrind sees a write past their end.
static void short_buffers(void) {
  size_t count;
  FsUnit *units = malloc(sizeof *units);
  GIVES(FS_BUFFER_TOO_SMALL, fs_view_units(fs, world, units, 1, &count));
  CHECK(count == 2);
  GIVES(FS_BUFFER_TOO_SMALL, fs_view_units(fs, world, NULL, 0, &count));
  CHECK(count == 2);
  GIVES(FS_INVALID_ARGUMENT, fs_view_units(fs, world, units, SIZE_MAX, &count));

  char *text = malloc(3);
  GIVES(FS_BUFFER_TOO_SMALL, fs_world_export(fs, world, mage, text, 3, &count));
  text = realloc(text, count);
  OK(fs_world_export(fs, world, mage, text, count, &count));
  CHECK(strlen(text) + 1 == count);

  FsEvent *event = malloc(sizeof *event);
  FsNumberHandle handle;
  for (int i = 0; i < 2; i++) OK(fs_ledger_predict(fs, ledger, &(FsNumber){.amount = 5}, 0, &handle));
  GIVES(FS_BUFFER_TOO_SMALL, fs_poll_events(fs, ledger, event, 0, &count));
  for (handle = 1; handle <= 2; handle++) {
    OK(fs_poll_events(fs, ledger, event, 1, &count));
    CHECK(count == 1 && event->handle == handle);
  }

  uint8_t *bytes = malloc(FS_DATAGRAM_BYTES_MAX);
  uint64_t tick, peer;
  OK(fs_client_poll_tick(fs, client, 0, &tick));
  GIVES(FS_BUFFER_TOO_SMALL, fs_client_poll_transmit(fs, client, bytes, 2, &count));
  GIVES(FS_BUFFER_TOO_SMALL, fs_server_poll_transmit(fs, server, &peer, bytes, 2, &count));
  OK(fs_client_poll_transmit(fs, client, bytes, FS_DATAGRAM_BYTES_MAX, &count));
  CHECK(count > 0);
  free(units), free(text), free(event), free(bytes);
}

static void bad_values(void) {
  FsHandle out;
  FsId id;
  FsSettings settings = fs_settings_seeded(1);
  settings.tick_rate = 0;
  GIVES(FS_INVALID_ARGUMENT, fs_world_create(fs, rules, &settings, &out));
  SAYS("tick_rate");
  memset(&settings, 0xAB, sizeof settings);
  GIVES(FS_INVALID_ARGUMENT, fs_world_create(fs, rules, &settings, &out));
  SAYS("`reserved`");
  settings = fs_settings_seeded(1);
  settings.walls = &(FsWall){{NAN, 0, 0}, {1, 1, 1}};
  settings.wall_count = 1;
  GIVES(FS_INVALID_ARGUMENT, fs_world_create(fs, rules, &settings, &out));

  double times[] = {NAN, INFINITY, -1, 1e300};
  for (int i = 0; i < 4; i++) GIVES(FS_INVALID_ARGUMENT, fs_server_tick(fs, server, times[i], NULL));
  GIVES(FS_INVALID_ARGUMENT, fs_rules_find(fs, rules, 99, "zap", &id));
  GIVES(FS_INVALID_ARGUMENT, fs_rules_find(fs, rules, FS_TABLE_ABILITY, "z\xE9p", &id));
  GIVES(FS_NOT_FOUND, fs_rules_find(fs, rules, FS_TABLE_ABILITY, "zapp", &id));
  SAYS("did you mean `zap`");
  GIVES(FS_INVALID_ARGUMENT, fs_world_command(fs, world, mage, &(FsCommand){0}));
  FsCommand import = {.command_type = FS_COMMAND_IMPORT, .text = "{"};
  GIVES(FS_INVALID_ARGUMENT, fs_world_command(fs, world, mage, &import));
  GIVES(FS_INVALID_ARGUMENT, fs_world_restore(fs, world, world));
  GIVES(FS_NOT_FOUND, fs_world_spawn(fs, world, &(FsSpawn){.unit_type = 900}, &out));
  GIVES(FS_NOT_FOUND, fs_view_unit(fs, world, mage + (1ull << 32), &(FsUnit){0}));
  GIVES(FS_NOT_FOUND, fs_server_possess(fs, server, 12345, mage));
  GIVES(FS_INVALID_CONTENT, fs_pack_create(fs, "no/such/pack", &out));

  FsInput wild = {.move_x = NAN, .aim = {INFINITY, NAN, 0}, .has_aim = true, .press = 900, .held = {901}};
  OK(fs_world_set_input(fs, world, mage, &wild));
  OK(fs_world_step(fs, world, NULL));
}

enum { CAST, MOVE, ACTION, CONDITION, SELECT, HOOKS };
static FsHandle kept[HOOKS];
static int visits[HOOKS];

static void reenter(int hook, FsHandle own) {
  FsUnit unit;
  FsHandle made;
  visits[hook]++;
  kept[hook] = own;
  GIVES(FS_BUSY, fs_world_step(fs, world, NULL));
  GIVES(FS_BUSY, fs_view_unit(fs, world, mage, &unit));
  GIVES(FS_BUSY, fs_world_command(fs, world, mage, &(FsCommand){.command_type = FS_COMMAND_REMOVE}));
  GIVES(FS_BUSY, fs_destroy(fs, world));
  GIVES(FS_BUSY, fs_context_destroy(fs));
  if (own) GIVES(FS_WRONG_HANDLE, fs_destroy(fs, own));
  OK(fs_server_tick(fs, server, 0, NULL));
  OK(fs_ledger_create(fs, &made));
}

static bool cast(void *sliding, const FsSweep *sweep, FsContact *contact) {
  reenter(CAST, 0);
  if (*(bool *)sliding) GIVES(FS_BUSY, fs_motion_slide(fs, &(FsMotion){.handle = kept[MOVE]}));
  *contact = (FsContact){.fraction = NAN, .normal = sweep->to};
  return true;
}

static void move_unit(void *sliding, FsMotion *motion) {
  FsContact contact;
  bool met;
  reenter(MOVE, motion->handle);
  GIVES(FS_WRONG_HANDLE, fs_call_random(fs, motion->handle, &(double){0}));
  *(bool *)sliding = true;
  OK(fs_motion_slide(fs, motion));
  FsSweep wild = {.to = {NAN, INFINITY, 1e30f}, .radius = -1, .height = NAN};
  OK(fs_motion_cast(fs, motion->handle, &wild, &contact, &met));
  OK(fs_motion_advance(fs, motion, wild.to, &contact, &met));
  OK(fs_motion_set_height(fs, motion, NAN));
  motion->stance = 99;
  motion->walk = wild.to;
  OK(fs_motion_run_built_in(fs, motion));
  GIVES(FS_NULL, fs_motion_fire(fs, motion, "drank", &(FsValue){0}, 1));
  *(bool *)sliding = false;
}

static void action(void *user, const FsCall *call) {
  (void)user;
  reenter(ACTION, call->handle);
  GIVES(FS_WRONG_HANDLE, fs_call_select(fs, call->handle, wolf));
  GIVES(FS_INVALID_ARGUMENT, fs_call_deed(fs, call->handle, &(FsDeed){.unit = wolf}));
  FsDeed wild = {.deed_type = FS_DEED_APPLY, .id = 900, .unit = wolf};
  OK(fs_call_deed(fs, call->handle, &wild));
}

static bool condition(void *user, const FsCall *call) {
  (void)user;
  reenter(CONDITION, call->handle);
  FsDeed deed = {.deed_type = FS_DEED_DAMAGE, .unit = wolf};
  GIVES(FS_WRONG_HANDLE, fs_call_deed(fs, call->handle, &deed));
  return true;
}

static void find(void *user, const FsCall *call) {
  (void)user;
  reenter(SELECT, call->handle);
  OK(fs_call_select(fs, call->handle, wolf));
  OK(fs_call_select(fs, call->handle, 0xABCD1234));
}

static void callbacks_that_reenter(void) {
  bool sliding = false;
  FsHooks hooks = {.user = &sliding, .cast = cast, .move_unit = move_unit, .action = action,
                   .condition = condition, .select = find};
  OK(fs_world_set_input(fs, world, mage, &(FsInput){.move_x = 1, .press = pray}));
  OK(fs_world_step(fs, world, &hooks));
  for (int hook = 0; hook < HOOKS; hook++) CHECK(visits[hook] > 0);
  for (int hook = MOVE; hook < HOOKS; hook++) is_refused_everywhere(kept[hook], FS_STALE_HANDLE);
  FsUnit unit;
  OK(fs_view_unit(fs, world, mage, &unit));
  CHECK(isfinite(unit.position.x + unit.position.y + unit.position.z));
}

static void keys_levels_and_recordings(void) {
  char key[64], token[4096];
  size_t count;
  FsHandle made, view;
  GIVES(FS_BUFFER_TOO_SMALL, fs_key_generate(fs, key, 8, &count));
  OK(fs_key_generate(fs, key, sizeof key, &count));
  FsGrant grant = {.server = "127.0.0.1:7777", .user_data_length = 1};
  GIVES(FS_NULL, fs_token_issue(fs, key, &grant, token, sizeof token, &count));
  grant.user_data_length = 0;
  OK(fs_token_issue(fs, key, &grant, token, sizeof token, &count));
  GIVES(FS_WRONG_HANDLE, fs_client_transport_create(fs, server, token, NULL, &made));
  GIVES(FS_INVALID_ARGUMENT, fs_server_transport_create(fs, server, key, "127.0.0.1:0", NULL, 0, &made));
  CHECK(strstr(fs_last_error(fs), key) == NULL);
  GIVES(FS_NULL, fs_server_transport_create(fs, server, "127.0.0.1:0", key, &(const char *){NULL}, 1, &made));

  GIVES(FS_NULL, fs_level_create(fs, NULL, 3, NULL, 0, &made));
  OK(fs_level_create(fs, NULL, 0, NULL, 0, &made));
  FsSweep wild = {.to = {NAN, INFINITY, 1e30f}, .radius = -1, .height = NAN};
  OK(fs_level_cast(fs, made, &wild, &(FsContact){0}, &(bool){0}));
  FsSettings settings = fs_settings_seeded(1);
  settings.level = rules;
  GIVES(FS_WRONG_HANDLE, fs_world_create(fs, rules, &settings, &made));

  GIVES(FS_INVALID_ARGUMENT, fs_rules_check_handlers(fs, rules, &(FsHandler){.name = "bless"}, 1, false));
  OK(fs_view_with_hooks(fs, world, &(FsHooks){0}, &made));
  OK(fs_view_with_hooks(fs, made, &(FsHooks){0}, &view));
  OK(fs_destroy(fs, made));
  OK(fs_view_info(fs, view, &(FsViewInfo){0}));

  FsRecordedTick tick;
  OK(fs_replayer_create(fs, "../foreshock/tests/record/release-0.1.0.rec", 0, &made));
  OK(fs_replayer_tick(fs, made, false, &tick));
  CHECK(tick.entry_count > 0 && strcmp(tick.entries[0].kind, "scene") == 0);
  GIVES(FS_WRONG_HANDLE, fs_world_command(fs, made, mage, &(FsCommand){.command_type = FS_COMMAND_REMOVE}));
}

static void messages_data_and_saves(void) {
  FsHandle saved, made;
  FsPeerId peer;
  FsSettings settings;
  const uint8_t byte = 1;
  OK(fs_server_connect(fs, server, 0, &peer));
  GIVES(FS_NULL, fs_server_send(fs, server, peer, NULL, 1, FS_DELIVERY_RELIABLE));
  GIVES(FS_INVALID_ARGUMENT, fs_client_send(fs, client, &byte, 1, FS_DELIVERY_NONE));
  GIVES(FS_WRONG_HANDLE, fs_poll_message(fs, world, &(FsMessage){0}));
  GIVES(FS_NULL, fs_server_set_match_data(fs, server, NULL, &byte, 1));
  GIVES(FS_NOT_FOUND, fs_server_set_unit_data(fs, server, mage, "name", FS_VISIBLE_ALL, &byte, 1));
  GIVES(FS_INVALID_ARGUMENT, fs_server_observe(fs, server, peer, &(FsCamera){.reserved = {1}}));
  GIVES(FS_NOT_FOUND, fs_client_take_kill_cam(fs, client, &(FsKillCam){0}));

  GIVES(FS_INVALID_CONTENT, fs_saved_world_from_bytes(fs, &byte, 1, &made));
  OK(fs_world_save(fs, world, NULL, 0, &saved));
  OK(fs_saved_world_settings(fs, saved, &settings));
  OK(fs_saved_world_set_settings(fs, saved, &settings));
  settings.tick_rate++;
  CHECK(fs_saved_world_set_settings(fs, saved, &settings) != FS_OK);
  GIVES(FS_WRONG_HANDLE, fs_server_change_scene_to(fs, server, saved));
  OK(fs_world_load(fs, rules, saved, &made));
  OK(fs_server_change_scene_to(fs, server, made));
}

static void any_order_of_destruction(void) {
  OK(fs_destroy(fs, pack));
  OK(fs_destroy(fs, rules));
  OK(fs_world_step(fs, world, NULL));
  CHECK(fs_context_destroy(fs) == FS_OK);
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && fs_version() == FS_VERSION);
  start(argv[1]);
  nulls();
  stale_handles();
  wrong_handles();
  short_buffers();
  bad_values();
  callbacks_that_reenter();
  keys_levels_and_recordings();
  messages_data_and_saves();
  any_order_of_destruction();
  printf("%d checks passed\n", checks);
}

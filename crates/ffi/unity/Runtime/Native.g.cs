// Generated from the crate's source: do not edit.
using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    static unsafe partial class Native
    {
        [DllImport(Library, CallingConvention = C)] public static extern uint fs_version();
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr fs_context_create();
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_context_destroy(IntPtr context);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr fs_last_error(IntPtr context);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_destroy(IntPtr context, ulong handle);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_pack_create(IntPtr context, byte[] path, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_pack_add_file(IntPtr context, ulong pack, byte[] name, byte[] toml);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_pack_set(IntPtr context, ulong pack, byte[] key, byte[] value);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_pack_check(IntPtr context, ulong pack, FsDiagnostic* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_pack_compile(IntPtr context, ulong pack, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_rules_hash(IntPtr context, ulong rules, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_rules_count(IntPtr context, ulong rules, Table table, out uint result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_rules_find(IntPtr context, ulong rules, Table table, byte[] name, out uint result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_rules_name(IntPtr context, ulong rules, Table table, uint id, out IntPtr result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_rules_meta(IntPtr context, ulong rules, Table table, uint id, byte[] path, FsMeta* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_spawn(IntPtr context, ulong world, FsSpawn* spawn, out UnitId result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_command(IntPtr context, ulong world, UnitId unit, FsCommand* command);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_controls_create(IntPtr context, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_controls_button(IntPtr context, ulong controls, Button button, AbilityId ability);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_controls_next(IntPtr context, ulong controls, UnitInput* input);
        [DllImport(Library, CallingConvention = C)] public static extern FsSettings fs_settings_seeded(ulong seed);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_create(IntPtr context, ulong rules, FsSettings* settings, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_clone(IntPtr context, ulong world, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_restore(IntPtr context, ulong world, ulong saved);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_set_input(IntPtr context, ulong world, UnitId unit, UnitInput* input);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_step(IntPtr context, ulong world, FsHooks* hooks);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_reload(IntPtr context, ulong world, ulong rules);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_hash(IntPtr context, ulong world, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_world_export(IntPtr context, ulong world, UnitId unit, byte* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_call_deed(IntPtr context, ulong call, FsDeed* deed);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_call_select(IntPtr context, ulong call, UnitId unit);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_call_random(IntPtr context, ulong call, out double result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_motion_slide(IntPtr context, FsMotion* motion);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_motion_cast(IntPtr context, ulong motion, Sweep* sweep, Contact* contact, bool* met);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_motion_advance(IntPtr context, FsMotion* motion, Vec3 displacement, Contact* contact, bool* met);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_abilities(IntPtr context, ulong view, UnitId unit, AbilityView* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_costs(IntPtr context, ulong view, UnitId unit, AbilityId ability, Cost* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_refusal(IntPtr context, ulong view, UnitId unit, AbilityId ability, UnitInput* input, out Refusal result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_preview(IntPtr context, ulong view, UnitId unit, AbilityId ability, UnitId target, Preview* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_poll_events(IntPtr context, ulong source, FsEvent* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_create(IntPtr context, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_set_window(IntPtr context, ulong ledger, double window);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_predict(IntPtr context, ulong ledger, Number* number, double now, out NumberHandle result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_confirm(IntPtr context, ulong ledger, Number* number, bool* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_sweep(IntPtr context, ulong ledger, double now);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_report(IntPtr context, ulong ledger, Number* number);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_reject(IntPtr context, ulong ledger, HitId hit);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_forget(IntPtr context, ulong ledger, HitId hit);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_clear(IntPtr context, ulong ledger);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_ledger_pending_count(IntPtr context, ulong ledger, out nuint result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_units(IntPtr context, ulong view, UnitView* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_unit(IntPtr context, ulong view, UnitId unit, UnitView* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_amount(IntPtr context, ulong view, UnitId unit, Table table, uint id, out double result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_knows(IntPtr context, ulong view, UnitId unit, Table table, uint id, bool* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_effects(IntPtr context, ulong view, UnitId unit, EffectView* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_info(IntPtr context, ulong view, ViewInfo* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_walls(IntPtr context, ulong view, Wall* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_line_of_sight(IntPtr context, ulong view, Vec3 from, Vec3 to, bool* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_view_objects(IntPtr context, ulong view, ObjectView* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern FsClientSettings fs_client_settings_default();
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_create(IntPtr context, ulong rules, FsClientSettings* settings, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_info(IntPtr context, ulong client, ClientInfo* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_handle_packet(IntPtr context, ulong client, double now, byte* bytes, nuint length);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_poll_tick(IntPtr context, ulong client, double now, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_tick(IntPtr context, ulong client, UnitInput* input, FsHooks* hooks);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_poll_transmit(IntPtr context, ulong client, byte* items, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_view_at(IntPtr context, ulong client, double now);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_client_leave(IntPtr context, ulong client);
        [DllImport(Library, CallingConvention = C)] public static extern FsServerSettings fs_server_settings_default();
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_create(IntPtr context, ulong rules, FsSettings* settings, FsServerSettings* server_settings, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_change_scene(IntPtr context, ulong server, ulong rules, FsSettings* settings);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_connect(IntPtr context, ulong server, double now, out PeerId result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_possess(IntPtr context, ulong server, PeerId peer, UnitId unit);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_disconnect(IntPtr context, ulong server, PeerId peer, DisconnectReason reason);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_peer_info(IntPtr context, ulong server, PeerId peer, PeerInfo* result);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_handle_packet(IntPtr context, ulong server, double now, PeerId peer, byte* bytes, nuint length);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_tick(IntPtr context, ulong server, double now, FsHooks* hooks);
        [DllImport(Library, CallingConvention = C)] public static extern Status fs_server_poll_transmit(IntPtr context, ulong server, out PeerId peer, byte* items, nuint capacity, out nuint count);
    }
}

class_name Main
extends Node3D
## Starts and ends matches: alone, as a host, as a host's guest, or on `foreshock serve`.

@onready var server: ForeshockServer = $Server
@onready var client: ForeshockClient = $Client
@onready var loopback: ForeshockLoopback = $Loopback
@onready var player: Player = $Player
@onready var menu: Menu = $Menu
@onready var hud: Hud = $Hud
@onready var _host: Host = $Host


func _ready() -> void:
	menu.alone_chosen.connect(_play_alone)
	menu.host_chosen.connect(_host_match)
	menu.join_chosen.connect(_join_host)
	menu.token_chosen.connect(_join_serve)
	hud.leave_chosen.connect(_end.bind(""))
	client.possessed.connect(_on_possessed)
	client.disconnected.connect(_end, CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(_end.bind("the host has left"), CONNECT_DEFERRED)


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST:
		_end("")


func _play_alone() -> void:
	if _host.start() != OK or loopback.join() != OK:
		_end("the match could not start: see Godot's output")


func _host_match(address: String, port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(IP.resolve_hostname(address))
	if peer.create_server(port) != OK:
		_end("cannot listen on %s:%d" % [address, port])
		return
	multiplayer.multiplayer_peer = peer
	_play_alone()


func _join_host(address: String, port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	if peer.create_client(address, port) != OK:
		_end("cannot reach %s:%d" % [address, port])
		return
	multiplayer.multiplayer_peer = peer
	client.join()


func _join_serve(token: String) -> void:
	if client.join_udp(token) != OK:
		_end("that is not a whole connect token")


func _on_possessed(_unit: ForeshockUnit) -> void:
	client.send_message((Host.NAME_COMMAND + menu.player_name()).to_utf8_buffer())
	menu.hide()
	hud.open(server.is_running())


func _end(reason: String) -> void:
	client.leave()
	server.stop()
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	hud.hide()
	menu.open(reason)
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE

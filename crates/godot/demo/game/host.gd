class_name Host
extends Node
## The server's side of the game: places, names, chat and the score. It speaks to clients just as
## `foreshock serve` does, so that they need not know which they have joined.

const CHAT_BYTES_MAX := 256
const NAME_LENGTH_MAX := 24
const NAME_COMMAND := "/name "

@export var server: ForeshockServer
## Its markers' names are those of the bots that play there.
@export var spawn_points: Node3D

var _free_places: Array[ForeshockUnit] = []
var _bot_names: Dictionary[ForeshockUnit, String] = {}
var _score: Dictionary[String, int] = {}


func _ready() -> void:
	server.peer_joined.connect(_on_peer_joined)
	server.peer_left.connect(_on_peer_left)
	server.message_received.connect(_on_message_received)
	server.unit_died.connect(_on_unit_died)


func start() -> Error:
	if server.start() != OK:
		return FAILED
	_free_places.clear()
	_bot_names.clear()
	_score.clear()
	for point: Marker3D in spawn_points.get_children():
		var team: int = point.get_meta(&"team")
		var unit_type := &"sentry" if team == Teams.SENTRY else &"trooper"
		var unit := server.spawn(unit_type, team, point.global_position, -point.global_basis.z)
		_bot_names[unit] = point.name
		_set_name(unit, point.name)
		if team != Teams.SENTRY:
			_free_places.append(unit)
	return OK


func _on_peer_joined(peer: int) -> void:
	if _free_places.is_empty():
		server.kick(peer)
	else:
		server.possess(peer, _free_places.pop_front())


func _on_peer_left(_peer: int, unit: ForeshockUnit, _reason: String) -> void:
	if unit != null:
		_set_name(unit, _bot_names[unit])
		_free_places.push_front(unit)


func _on_message_received(peer: int, bytes: PackedByteArray) -> void:
	var unit := server.get_peer_unit(peer)
	if unit == null or bytes.size() > CHAT_BYTES_MAX:
		return
	var text := bytes.get_string_from_utf8().strip_escapes()
	if text.begins_with(NAME_COMMAND):
		_set_name(unit, text.trim_prefix(NAME_COMMAND).strip_edges().left(NAME_LENGTH_MAX))
		return
	var line := "%s: %s" % [Teams.name_of(unit), text]
	for listener: int in server.get_peers():
		if server.get_peer_unit(listener) != null:
			server.send_message(listener, line.to_utf8_buffer())


func _on_unit_died(_unit: ForeshockUnit, killer: ForeshockUnit) -> void:
	if killer != null:
		var team := str(killer.get_team())
		_score[team] = _score.get(team, 0) + 1
		server.set_match_data("score", JSON.stringify(_score).to_utf8_buffer())


func _set_name(unit: ForeshockUnit, text: String) -> void:
	unit.set_data("name", text.to_utf8_buffer())

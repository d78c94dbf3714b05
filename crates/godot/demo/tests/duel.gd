extends SceneTree
## Plays the match of `crates/ffi/examples/duel.rs`, whose pack is its argument, and must print the
## same line.

const TICKS := 300
const DELAY_TICKS := 3

var _server := ForeshockServer.new()
var _client := ForeshockClient.new()
var _wolf_id: int
var _joined := 0
var _to_server: Array[PackedByteArray] = []
var _to_client: Array[PackedByteArray] = []
var _predicted := 0
var _confirmed := 0


func _initialize() -> void:
	var pack := ForeshockPack.from_text(
		FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])
	)
	var game := Game.new()
	for node: Node in [_server, _client, game]:
		root.add_child(node)
	_server.pack = pack
	_server.hooks = game
	_server.seed = 1
	_server.manual_time = 0.0
	_server.peer_joined.connect(func(peer: int) -> void: _joined = peer)
	_server.datagram_ready.connect(
		func(_peer: int, bytes: PackedByteArray) -> void: _to_client.append(bytes)
	)
	_client.pack = pack
	_client.hooks = game
	_client.ticking.connect(_play)
	_client.datagram_ready.connect(func(bytes: PackedByteArray) -> void: _to_server.append(bytes))
	_client.number_shown.connect(_count)
	_client.number_settled.connect(_count)
	_run()
	print(
		"predicted %d, confirmed %d, hash %s" % [_predicted, _confirmed, _server.get_state_hash()]
	)
	quit()


func _run() -> void:
	_server.start()
	_client.join()
	var peer := _server.add_peer()
	var mage := _server.spawn("mage", 1, Vector3.ZERO, Vector3.RIGHT)
	_wolf_id = _server.spawn("wolf", 2, Vector3(8, 0, 0), Vector3.RIGHT).id
	var in_flight: Array[Array] = []
	for tick: int in TICKS:
		_server.manual_time = tick / 30.0
		_client.manual_time = tick / 30.0
		if in_flight.size() == DELAY_TICKS:
			var arrived: Array = in_flight.pop_front()
			for bytes: PackedByteArray in arrived[0]:
				_server.handle_packet(peer, bytes)
			for bytes: PackedByteArray in arrived[1]:
				_client.handle_packet(bytes)
		_server.tick()
		if _joined != 0:
			_server.possess(_joined, mage)
			_joined = 0
		_client.poll()
		in_flight.append([_to_server, _to_client])
		_to_server = []
		_to_client = []


func _play(tick: int) -> void:
	var player := _client.get_player()
	var wolf := _client.get_unit(_wolf_id)
	var outward := tick % 60 < 30
	player.set_movement(Vector2(0, 1 if outward else -1))
	player.set_host_input(1 if outward else 0)
	if wolf != null:
		player.aim_at(wolf.get_center())
		if tick % 10 == 0:
			player.tap("bolt")


func _count(number: ForeshockNumber) -> void:
	_predicted += int(number.state == ForeshockNumber.PREDICTED)
	_confirmed += int(number.state == ForeshockNumber.CONFIRMED)


class Game:
	extends ForeshockHooks

	# Vectors keep this in single precision, as it is in Rust.
	func _cast_scenery(from: Vector3, to: Vector3, radius: float) -> Dictionary:
		var gap := (Vector3(0, 0, 3.0 - radius) - from).z
		var way := (to - from).z
		if way <= 0.0 or way < gap:
			return {}
		return {"fraction": maxf(gap, 0.0) / way, "normal": Vector3.FORWARD}

	func _move_unit(motion: ForeshockMotion) -> void:
		if motion.host_input != 0:
			motion.walk.z *= 2.0
		motion.move_and_slide()

	func _action(step: ForeshockCall) -> void:
		step.damage(step.get_target(), step.get_value("force") * (1.0 + step.randf()))

	func _condition(step: ForeshockCall) -> bool:
		var target := step.get_target()
		return target != null and target.get_health() < target.get_max_health()

	func _select(step: ForeshockCall) -> Array[ForeshockUnit]:
		return step.get_units()

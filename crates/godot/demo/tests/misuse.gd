extends "case.gd"
## Wrong calls give an error that names the cause, and the match goes on.

const Rig := preload("rig.gd")


func test_wrong_names_and_numbers() -> void:
	var rig := Rig.new(root)
	var player := rig.begin()
	check(rig.server.spawn("dragon", 1, Vector3.ZERO) == null, "no unit")
	expect_error("the pack has no unit named `dragon`")
	_fails(player.press("zip"), "the pack has no ability named `zip`")
	_fails(player.aim_at(Vector3(NAN, 0, 0)), "not a finite vector")
	_fails(rig.mage.apply_effect("shielded", -1), "-1 is out of range for stacks")
	_fails(rig.mage.fire_event("burnt", null, {"heat": "lots"}), "`heat` is not a number")
	_fails(rig.client.join_udp("token"), "not a whole connect token")
	_check_it_plays_on(rig)


func test_calls_on_the_wrong_side_or_at_the_wrong_time() -> void:
	var rig := Rig.new(root)
	_fails(rig.server.tick(), "call `start` first")
	var player := rig.begin()
	_fails(rig.server.start(), "running already")
	_fails(player.remove(), "only the server")
	_fails(rig.client.get_unit(rig.wolf.id).tap("zap"), "only its player's own unit")
	_fails(player.set_target(rig.wolf), "another server or client")
	_fails(rig.server.possess(rig.link.peer, null), "the unit is null")
	_fails(rig.server.listen_udp("127.0.0.1:0", ForeshockToken.generate_key()), "cannot share")
	rig.server.ticking.connect(func(_tick: int) -> void: rig.server.tick(), CONNECT_ONE_SHOT)
	rig.play(TICK)
	expect_error("one of its own signals")
	_check_it_plays_on(rig)


func test_a_broken_pack_or_setting_does_not_start() -> void:
	var rig := Rig.new(root)
	rig.server.tick_rate = 0
	_fails(rig.server.start(), "tick_rate")
	rig.server.tick_rate = 30
	rig.server.level = rig
	_fails(rig.server.start(), "needs a `get_faces`")
	rig.server.level = null
	rig.server.pack = ForeshockPack.from_text("[unit.a]\nabilities = ['b']")
	expect_error("text:2")
	_fails(rig.server.start(), "the pack has errors")


func test_hooks_that_misbehave() -> void:
	var rig := Rig.new(root)
	var hooks := BadHooks.new()
	hooks.rig = rig
	rig.add_child(hooks)
	rig.server.hooks = hooks
	var player := rig.begin()
	player.tap("pray")
	rig.play(1.0)
	expect_error("inside a hook")
	_fails(hooks.kept.damage(rig.wolf, 1.0), "only inside the hook")
	_fails(hooks.kept_motion.move_and_slide(), "only inside `_move_unit`")
	check_equal(rig.mage.get_refusal("gamble"), "requirement not met")
	expect_error("the hooks have no `_condition`")
	hooks.free()
	_check_it_plays_on(rig)


func test_a_hook_that_returns_nonsense_does_not_end_the_tick() -> void:
	var rig := Rig.new(root)
	rig.server.hooks = NonsenseHooks.new()
	rig.add_child(rig.server.hooks)
	rig.begin().tap("pray")
	rig.play(1.0)
	expect_error("_action")
	_check_it_plays_on(rig)


func test_scripts_may_free_and_stop_things_from_signals() -> void:
	var rig := Rig.new(root)
	var player := rig.begin()
	rig.client.number_shown.connect(func(number: ForeshockNumber) -> void: number.target.free())
	player.tap("zap")
	rig.play(1.0)
	check(rig.numbers[0].target == null, "a freed target is null")
	check(rig.client.get_unit(rig.wolf.id) != null, "its node is made again")
	rig.client.cue_played.connect(func(_cue: ForeshockCue) -> void: rig.client.leave())
	rig.server.hit_landed.connect(func(_number: ForeshockNumber) -> void: rig.server.stop())
	rig.wolf.tap("zap")
	rig.wolf.aim_at(rig.mage.get_center())
	rig.play(1.0)
	check(not rig.server.is_running() and not rig.client.is_active(), "both have ended")
	check_equal(player.get_health(), 0.0)
	_fails(player.tap("zap"), "not in a match")


## Every method gets odd values of the right types, on live objects and on dead ones.
func test_no_argument_makes_a_method_panic() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var calls := 0
	for _round: int in 12:
		var rig := Rig.new(root)
		var hooks := BadHooks.new()
		rig.add_child(hooks)
		rig.server.hooks = hooks
		var player := rig.begin()
		player.tap("pray")
		rig.play(0.5)
		var loose := ForeshockUnit.new()
		rig.add_child(loose)
		var units: Array = [null, player, rig.mage, rig.wolf, loose]
		var objects: Array = [
			rig.server, rig.client, rig.server.pack, hooks.kept, hooks.kept_motion
		]
		for object: Object in units.slice(1) + objects:
			for method: Dictionary in ClassDB.class_get_method_list(object.get_class(), true):
				if method.name not in ["stop", "leave", "listen_udp", "set_manual_time"]:
					object.callv(method.name, _odd_arguments(method, units, random))
					calls += 1
		rig.play(0.5)
		check(not "[panic" in str(_log.errors), "a panic in %s" % [_log.errors])
		_log.errors.clear()
	check(calls > 1000, "only %d calls were made" % calls)


## Untyped GDScript gets past the parser with any value.
func test_arguments_of_the_wrong_type_are_errors() -> void:
	var rig := Rig.new(root)
	var player := rig.begin()
	var stranger := Node.new()
	rig.add_child(stranger)
	for object: Object in [rig.server, rig.client, rig.server.pack, player, rig.wolf]:
		for method: Dictionary in ClassDB.class_get_method_list(object.get_class(), true):
			var declared: Array = method.args
			var arguments := []
			arguments.resize(declared.size())
			if arguments.is_empty() or method.name == "set_level":
				continue
			for wrong: Variant in [stranger, Transform3D.IDENTITY]:
				arguments.fill(wrong)
				object.callv(method.name, arguments)
				check(not _log.errors.is_empty(), "%s took %s" % [method.name, wrong])
				_log.errors.clear()
	_check_it_plays_on(rig)


func test_a_freed_node_is_an_error_as_an_argument_or_a_property() -> void:
	var rig := Rig.new(root)
	rig.begin()
	var freed := ForeshockUnit.new()
	var arguments := [freed]
	freed.free()
	rig.mage.callv("set_target", arguments)
	expect_error("no longer alive")
	_check_it_plays_on(rig)
	rig.server.stop()
	rig.server.level = ForeshockLevel.new()
	rig.server.level.free()
	_fails(rig.server.start(), "`level` has been freed")


func _odd_arguments(method: Dictionary, units: Array, random: RandomNumberGenerator) -> Array:
	var floats := [0.0, -1.0, 0.5, 1e30, 1e18, NAN, INF]
	var names := ["", "zap", "mage", "health", "shielded", "burnt", "unit", "é".repeat(9000)]
	var arguments := []
	for argument: Dictionary in method.args:
		var odd: float = floats[random.randi() % floats.size()]
		var choices: Array = (
			{
				TYPE_INT: [0, 1, -1, 1 << 32, -(1 << 62), (1 << 32) - 1],
				TYPE_FLOAT: floats,
				TYPE_STRING: names,
				TYPE_STRING_NAME: names,
				TYPE_VECTOR2: [Vector2.ONE * odd],
				TYPE_VECTOR3: [Vector3.ONE * odd],
				TYPE_PACKED_BYTE_ARRAY: [PackedByteArray(), "x".repeat(70_000).to_utf8_buffer()],
				TYPE_OBJECT: units if argument.class_name == &"ForeshockUnit" else [null],
			}
			. get(argument.type, [type_convert(null, argument.type)])
		)
		arguments.append(choices[random.randi() % choices.size()])
	return arguments


func _fails(result: Error, text: String) -> void:
	check_equal(result, FAILED)
	expect_error(text)


func _check_it_plays_on(rig: Rig) -> void:
	rig.client.get_player().tap("zap")
	rig.play(1.0)
	check_equal(rig.numbers[-1].state, ForeshockNumber.CONFIRMED)


class BadHooks:
	extends ForeshockHooks

	var rig: Rig
	var kept: ForeshockCall
	var kept_motion: ForeshockMotion

	func _action(step: ForeshockCall) -> void:
		kept = step
		if rig != null:
			rig.server.spawn("wolf", 2, Vector3.ZERO)
			rig.server.stop()

	func _move_unit(motion: ForeshockMotion) -> void:
		kept_motion = motion


class NonsenseHooks:
	extends ForeshockHooks

	signal never

	# A hook that waits returns its coroutine.
	func _action(_step: ForeshockCall) -> void:
		await never

extends "case.gd"
## Plays the demo through its menu, its input actions and its chat box. The argument is a file with
## a token for a `foreshock serve` that runs `serve/courtyard.toml`.

const MAIN := preload("res://game/main.tscn")


func test_it_joins_serve_confirms_its_hits_and_chats() -> void:
	var game := _open(root, "Visitor")
	_field(game.menu, "Token").text = FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])
	_press(game.menu, "Serve")
	if await until(game.hud.is_visible, "the match"):
		await _fight(game)
		await _chat(game, game, "Visitor")
		_press(game.hud, "Leave")
		check(game.menu.visible, "the menu is back")


func test_a_guest_joins_a_host() -> void:
	var host := _open(_own_world(), "Hostess")
	var guest := _open(_own_world(), "Guest")
	host.menu.host_chosen.emit("127.0.0.1", 0)
	var port := (host.multiplayer.multiplayer_peer as ENetMultiplayerPeer).host.get_local_port()
	_field(guest.menu, "Address").text = "127.0.0.1:%d" % port
	_press(guest.menu, "Join")
	if await until(func() -> bool: return host.hud.visible and guest.hud.visible, "both to play"):
		await _chat(guest, host, "Guest")
		var id := guest.client.get_player().id
		await until(
			func() -> bool: return Teams.name_of(host.client.get_unit(id)) == "Guest", "a name"
		)
		_press(host.hud, "Leave")
		await until(guest.menu.is_visible, "the guest's menu")


func test_it_plays_alone_twice() -> void:
	var game := _open(root, "Solo")
	for _match: int in 2:
		_press(game.menu, "Alone")
		if await until(game.hud.is_visible, "the match"):
			await _fight(game)
			_press(game.hud, "Leave")


func test_the_player_jumps_and_crouches() -> void:
	var game := await _alone_at(Vector3(0, 0, 14))
	var own := game.client.get_player()
	var height := own.get_height()
	_act(&"jump", true)
	_act(&"jump", false)
	await _see(
		func() -> bool: return own.get_stance() == &"airborne" and own.position.y > 1, "jump"
	)
	await until(func() -> bool: return own.get_stance() == &"standing", "the landing")
	_act(&"crouch", true)
	var is_low := func() -> bool: return game.player.position.y < height - 0.5
	await _see(func() -> bool: return own.get_stance() == &"crouching" and is_low.call(), "crouch")
	_act(&"crouch", false)
	await until(func() -> bool: return own.get_height() == height, "the full height")


func test_the_door_stops_the_player_until_it_opens() -> void:
	var game := await _alone_at(Vector3(0, 0, 1.5))
	var own := game.client.get_player()
	var door := _object(game, &"door")
	await until(func() -> bool: return door.position.length() > 2, "the door to open")
	await until(func() -> bool: return door.position.length() < 1.61, "the door to shut")
	_act(&"forward", true)
	await until(func() -> bool: return own.position.z < 0.7, "the walk to the door")
	await create_timer(0.5).timeout
	await _see(func() -> bool: return own.position.z > 0.5, "door shut")
	await _see(func() -> bool: return own.position.z < -0.5, "door passed")
	_act(&"forward", false)
	check(door.position.length() > 2, "the player went through a shut door")


func test_the_lift_takes_the_player_to_the_terrace() -> void:
	var game := await _alone_at(Vector3(-13.5, 2.6, 6.6))
	var own := game.client.get_player()
	await _see(func() -> bool: return own.position.y < 0.4, "lift down")
	await _see(func() -> bool: return own.position.y > 2.35, "lift up")
	_act(&"forward", true)
	await until(func() -> bool: return own.position.z < 3 and own.position.y > 2.35, "the terrace")
	_act(&"forward", false)


func test_the_level_for_serve_is_current() -> void:
	var level: ForeshockLevel = _open(root, "").get_node(^"Level")
	var state := GLTFState.new()
	GLTFDocument.new().append_from_file("res://serve/courtyard.glb", state)
	var saved := state.get_meshes()[0].mesh.get_mesh().get_faces()
	var faces := level.get_faces()
	check_equal(saved.size(), faces.size())
	var sum := func(total: Vector3, point: Vector3) -> Vector3: return total + point.abs()
	var gap: Vector3 = (
		Array(saved).reduce(sum, Vector3.ZERO) - Array(faces).reduce(sum, Vector3.ZERO)
	)
	check(gap.length() < 0.05, "run game/level/save_for_serve.gd")


## Starts a match in which nobody pushes or kills the player, who looks along -Z from a place.
func _alone_at(place: Vector3) -> Main:
	var game := _open(root, "Solo")
	_press(game.menu, "Alone")
	await until(game.hud.is_visible, "the match")
	for unit: ForeshockUnit in game.server.get_units():
		if unit.id == game.client.get_player().id:
			unit.teleport(place)
		elif unit.unit_type == &"sentry":
			unit.forget("volley")
		else:
			unit.remove()
	var own := game.client.get_player()
	await until(func() -> bool: return own.position.distance_to(place) < 0.5, "the teleport")
	game.player.rotation.y = 0
	game.player.has_controls = true
	return game


## Waits for a moment worth seeing. With a window, it saves a picture of it in the user's folder.
## Without a graphics card, add `--disable-render-loop`, or frames are too slow to play.
func _see(condition: Callable, what: String) -> void:
	if await until(condition, what) and DisplayServer.get_name() != "headless":
		RenderingServer.force_draw()
		root.get_texture().get_image().save_png("user://%s.png" % what)


func _object(game: Main, object_type: StringName) -> ForeshockObject:
	for node: Node in game.client.get_children():
		if node is ForeshockObject and (node as ForeshockObject).object_type == object_type:
			return node
	return null


## Fires at heads until the server has confirmed five hits, of which one is a headshot.
func _fight(game: Main) -> void:
	var confirmed: Array[StringName] = []
	var count := func(number: ForeshockNumber) -> void:
		if number.state == ForeshockNumber.CONFIRMED:
			confirmed.append(number.part if number.crit else &"")
	game.client.number_settled.connect(count)
	var fire := func() -> bool:
		_look_at_a_head(game)
		_act(&"rifle", true)
		_act(&"rifle", false)
		return confirmed.size() >= 5 and &"head" in confirmed
	await _see(fire, "confirmed hits")
	game.client.number_settled.disconnect(count)


func _look_at_a_head(game: Main) -> void:
	var own := game.client.get_player()
	for unit: ForeshockUnit in game.client.get_units():
		if unit is Trooper and unit.is_alive() and unit.get_team() != own.get_team():
			var head: Vector3 = unit.get_parts()[1].from
			if game.client.has_line_of_sight(own.get_muzzle(), head):
				game.player.basis = Basis.looking_at(head - game.player.camera.global_position)
				return


func _chat(speaker: Main, listener: Main, speaker_name: String) -> void:
	_field(speaker.hud, "Chat").text_submitted.emit("héllo")
	var chat_log: Label = listener.hud.get_node(^"%Log")
	await until(func() -> bool: return speaker_name + ": héllo" in chat_log.text, "the chat")


func _open(parent: Node, player_name: String) -> Main:
	var game: Main = MAIN.instantiate()
	parent.add_child(game)
	_field(game.menu, "Name").text = player_name
	return game


## A place for a second game, with its own physics, input and multiplayer.
func _own_world() -> Node:
	var world := SubViewport.new()
	world.own_world_3d = true
	root.add_child(world)
	set_multiplayer(SceneMultiplayer.new(), world.get_path())
	return world


func _field(screen: Node, field: String) -> LineEdit:
	return screen.get_node("%" + field)


func _press(screen: Node, button: String) -> void:
	(screen.get_node("%" + button) as Button).pressed.emit()


func _act(action: StringName, is_pressed: bool) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = is_pressed
	Input.parse_input_event(event)

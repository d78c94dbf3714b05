extends "case.gd"
## The add-on as a game uses it.

const Rig := preload("rig.gd")


func test_a_hit_shows_at_once_and_is_confirmed() -> void:
	var rig := Rig.new(root)
	var cues: Array[ForeshockCue] = []
	rig.client.cue_played.connect(cues.append)
	var player := rig.begin()
	player.tap("zap")
	rig.play(2 * TICK)
	var number := rig.numbers[0]
	check_equal([number.state, number.amount], [ForeshockNumber.PREDICTED, 10])
	check_equal([number.source, number.target.id], [player, rig.wolf.id])
	check_equal([cues[0].name, cues[0].predicted], [&"beam", true])
	check_equal(rig.wolf.get_health(), 1000.0)
	check_equal(player.get_refusal("zap"), "on cooldown")
	rig.play(1.0)
	check_equal([number.state, rig.numbers.size()], [ForeshockNumber.CONFIRMED, 1])
	check_equal([rig.wolf.get_health(), number.target.get_health()], [990.0, 990.0])


func test_a_wrong_prediction_is_settled_in_place() -> void:
	var rig := Rig.new(root)
	var player := rig.begin()
	rig.wolf.apply_effect("shielded")
	player.tap("zap")
	rig.play(2 * TICK)
	var number := rig.numbers[0]
	var settled: Array[int] = []
	number.settled.connect(func() -> void: settled.append(number.state))
	rig.play(1.0)
	check_equal([settled, number.amount, number.immune], [[ForeshockNumber.CORRECTED], 0, true])


func test_nodes_come_from_scenes_and_follow_the_view() -> void:
	var rig := Rig.new(root)
	rig.client.unit_scenes = {&"wolf": _scene_of(MeshInstance3D.new())}
	rig.client.object_scenes = {&"bolt": _scene_of(ForeshockObject.new())}
	var bolts: Array[ForeshockObject] = []
	rig.client.object_entered.connect(bolts.append)
	var player := rig.begin()
	var wolf := rig.client.get_unit(rig.wolf.id)
	check(wolf.get_child(0) is MeshInstance3D, "a scene of another type is wrapped")
	player.set_movement(Vector2.RIGHT)
	player.aim_at(Vector3(1000, 1, 0))
	player.tap("bolt")
	rig.play(1.0)
	check(player.position.x > 4.0 and player.position.x > rig.mage.position.x, "the walk leads")
	check((-player.basis.z).dot(Vector3.RIGHT) > 0.99, "its -Z is its facing")
	check(bolts[0].source == player and bolts[0].position.x > 8.0, "the bolt flies")
	rig.wolf.remove()
	rig.play(3.0)
	await process_frame
	check(not is_instance_valid(wolf) and not is_instance_valid(bolts[0]), "nodes are freed")


func test_the_server_drives_and_changes_units() -> void:
	var rig := Rig.new(root)
	var player := rig.begin()
	var deaths: Array[Array] = []
	rig.client.unit_died.connect(
		func(unit: ForeshockUnit, killer: ForeshockUnit) -> void: deaths.append([unit, killer.id])
	)
	check_equal(player.preview("zap", null).damage, Vector2(10, 10))
	rig.mage.fire_event("burnt", null, {"heat": 95})
	rig.play(TICK)
	var saved := rig.mage.export_state()
	rig.wolf.aim_at(rig.mage.get_center())
	rig.wolf.tap("zap")
	rig.play(1.0)
	check_equal(deaths, [[player, rig.wolf.id]])
	rig.mage.import_state(saved)
	rig.play(1.0)
	check_equal(player.get_health(), 5.0)


func test_messages_and_data_reach_the_client() -> void:
	var rig := Rig.new(root)
	var heard: Array[PackedByteArray] = []
	rig.server.message_received.connect(rig.server.send_message)
	rig.client.message_received.connect(heard.append)
	rig.begin()
	rig.link.loss = 0.2
	rig.client.send_message([1, 2, 3])
	rig.wolf.set_data("name", [4])
	rig.wolf.set_data("secret", [5], "owner")
	rig.server.set_match_data("score", [6])
	rig.play(5.0)
	var wolf := rig.client.get_unit(rig.wolf.id)
	check_equal(heard, [PackedByteArray([1, 2, 3])])
	check_equal([wolf.get_data("name")[0], wolf.get_data("secret").size()], [4, 0])
	check_equal(rig.client.get_match_data("score"), PackedByteArray([6]))


func test_a_saved_world_resumes_for_an_observer() -> void:
	var rig := Rig.new(root)
	rig.begin()
	rig.wolf.set_relation(rig.mage, "neutral")
	rig.play(TICK)
	var ids: Array[int] = [rig.mage.id, rig.wolf.id]
	var next := Rig.new(root)
	next.server.load_world(rig.server.save_world())
	check_equal(next.server.get_state_hash(), rig.server.get_state_hash())
	next.mage = next.server.get_unit(ids[0])
	check_equal(next.mage.get_relation(next.server.get_unit(ids[1])), &"neutral")
	next.link.join()
	next.play(2.0)
	next.server.observe_unit(next.link.peer, next.mage)
	next.play(2.0)
	check(next.client.get_player() == null, "an observer plays no unit")
	check_equal(next.client.get_units().size(), 2)


func test_a_pack_loads_from_its_folder_and_reloads_into_the_match() -> void:
	var folder := DirAccess.create_temp("pack")
	var path := folder.get_current_dir().path_join("pack.toml")
	_write(path, Rig.PACK.replace("damage = 10", 'damage = "power"'))
	_write(path.replace("pack.toml", "tuning.toml"), "\ufeff[const]\r\npower = 10\r\n")
	var rig := Rig.new(root)
	ResourceLoader.load_threaded_request(path)
	rig.server.pack = ResourceLoader.load_threaded_get(path)
	var player := rig.begin()
	var meta := rig.client.get_active_pack().get_definition_meta("unit", "mage")
	check_equal(meta, {"title": "Mage", "ranks": [1.0, 2.0]})

	_write(path.replace("pack.toml", "tuning.toml"), "[const]\npower = oops")
	rig.server.pack.reload()
	expect_error("tuning.toml:2")
	check_equal(rig.server.pack.get_problems()[0].line, 2)
	rig.play(1.0)
	_write(path.replace("pack.toml", "tuning.toml"), "[const]\npower = 25")
	rig.server.pack.reload()
	rig.play(3.0)
	player.tap("zap")
	rig.play(1.0)
	check_equal([rig.numbers[0].amount, rig.numbers[0].state], [25, ForeshockNumber.CONFIRMED])


func test_every_kind_of_shape_is_solid_and_faces_outward() -> void:
	var level := ForeshockLevel.new()
	root.add_child(level)
	var hull := BoxMesh.new().create_convex_shape()
	var shapes: Array[Shape3D] = [
		BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), hull
	]
	shapes.append(BoxMesh.new().create_trimesh_shape())
	shapes.append_array([HeightMapShape3D.new(), WorldBoundaryShape3D.new()])
	var nodes: Array[Node3D] = [_csg(), _grid()]
	for shape: Shape3D in shapes:
		nodes.append(_body_of(shape))
	for node: Node3D in nodes:
		node.position = Vector3(20, 3, 0)
		level.add_child(node)
		await process_frame
		var faces := level.get_faces()
		var inside := node.position + Vector3(0, -0.1, 0)
		for first: int in range(0, faces.size(), 3):
			var plane := Plane(faces[first], faces[first + 1], faces[first + 2])
			check(plane.distance_to(inside) <= 0.0, "%s has a face inside out" % node.name)
		var rig := Rig.new(root)
		rig.server.level = level
		rig.begin()
		var above := Vector3(20.1, 9, 0.05)
		check(not rig.client.has_line_of_sight(above, above + Vector3.DOWN * 8), node.name)
		check(rig.client.has_line_of_sight(above, above + Vector3.DOWN * 4), node.name)
		node.free()


func test_udp_admits_a_token_and_tells_why_it_refuses_one() -> void:
	var rig := Rig.new(root)
	var key := ForeshockToken.generate_key()
	var reasons: Array[String] = []
	rig.client.disconnected.connect(reasons.append)
	rig.server.start()
	rig.mage = rig.server.spawn("mage", 1, Vector3.ZERO)
	rig.server.listen_udp("127.0.0.1:0", key)
	var address := rig.server.get_udp_address()
	_use_real_time(rig)
	rig.client.join_udp(ForeshockToken.issue(ForeshockToken.generate_key(), address, 7))
	await until(func() -> bool: return not reasons.is_empty(), "a refusal")
	check("another key" in reasons[0], reasons[0])
	rig.client.join_udp(ForeshockToken.issue(key, address, 7, "blue"))
	await until(rig.client.is_playing, "the client to play")
	var identity := rig.server.get_peer_identity(rig.server.get_peers()[0])
	check_equal([identity.player, identity.user_data], [7, "blue"])
	rig.server.stop()
	await until(func() -> bool: return reasons.size() == 2, "the end")
	check_equal(reasons[1], "the server is shutting down")


func test_a_multiplayer_peer_carries_a_match() -> void:
	var host := Rig.new(root)
	var guest := Rig.new(root)
	var listener := ENetMultiplayerPeer.new()
	listener.set_bind_ip("127.0.0.1")
	listener.create_server(0)
	var caller := ENetMultiplayerPeer.new()
	caller.create_client("127.0.0.1", listener.host.get_local_port())
	for rig: Rig in [host, guest]:
		set_multiplayer(SceneMultiplayer.new(), rig.get_path())
		rig.multiplayer.multiplayer_peer = listener if rig == host else caller
		var carrier := ForeshockMultiplayer.new()
		carrier.name = "Carrier"
		carrier.server = rig.server
		carrier.client = rig.client
		rig.add_child(carrier)
		_use_real_time(rig)
	host.server.start()
	host.mage = host.server.spawn("mage", 1, Vector3.ZERO)
	host.wolf = host.server.spawn("wolf", 2, Vector3(0, 0, -8))
	guest.client.join()
	await until(guest.client.is_playing, "the guest to play")
	var is_confirmed := func(number: ForeshockNumber) -> bool:
		return number.state == ForeshockNumber.CONFIRMED
	var fire := func() -> bool:
		guest.client.get_player().tap("zap")
		return guest.numbers.any(is_confirmed)
	await until(fire, "a confirmed hit")
	caller.close()
	await until(func() -> bool: return host.server.get_peers().is_empty(), "the guest to be gone")


func _use_real_time(rig: Rig) -> void:
	rig.server.manual_time = -1.0
	rig.client.manual_time = -1.0
	rig.process_mode = Node.PROCESS_MODE_INHERIT


func _scene_of(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func _body_of(shape: Shape3D) -> Node3D:
	var body := StaticBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	body.name = shape.get_class()
	return body


func _csg() -> Node3D:
	var box := CSGBox3D.new()
	box.use_collision = true
	return box


func _grid() -> Node3D:
	var grid := GridMap.new()
	grid.cell_center_x = false
	grid.cell_center_y = false
	grid.cell_center_z = false
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [BoxShape3D.new(), Transform3D.IDENTITY])
	grid.set_cell_item(Vector3i.ZERO, 0)
	return grid

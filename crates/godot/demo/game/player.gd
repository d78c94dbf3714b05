class_name Player
extends Node3D
## The camera over the player's shoulder, and the controls of its unit.

## Each is also the name of its input action.
const ABILITIES: Array[StringName] = [&"rifle", &"orb", &"dash", &"barrier"]
const RADIANS_PER_PIXEL := 0.0025
const PITCH_MAX := 1.2
const AIM_RANGE := 80.0

@export var client: ForeshockClient

## False while the keyboard and mouse belong to the interface.
var has_controls := false:
	set(value):
		has_controls = value
		if not value and client.is_playing():
			client.get_player().release_controls()

@onready var camera: Camera3D = $Shoulder/Arm/Mount/Camera
@onready var _arm: SpringArm3D = $Shoulder/Arm
@onready var _arm_length := _arm.spring_length


func _ready() -> void:
	client.possessed.connect(_on_possessed)
	client.ticking.connect(_on_ticking)


func _process(delta: float) -> void:
	var unit := client.get_player()
	if unit != null and unit.is_in_view():
		var eyes := unit.position + Vector3.UP * unit.get_height()
		# Only the height is smoothed, for stairs and crouching. A lag over the ground would feel slow.
		position = Vector3(eyes.x, lerpf(eyes.y, position.y, exp(-18.0 * delta)), eyes.z)
	elif not client.is_active():
		position = Vector3(0, 5, 0)
		rotation = Vector3(-0.25, rotation.y + 0.06 * delta, 0)
		_arm.spring_length = 16.0


func _unhandled_input(event: InputEvent) -> void:
	var unit := client.get_player()
	if unit == null or not has_controls:
		return
	if event is InputEventMouseMotion:
		var turn := (event as InputEventMouseMotion).screen_relative * RADIANS_PER_PIXEL
		rotation.y -= turn.x
		rotation.x = clampf(rotation.x - turn.y, -PITCH_MAX, PITCH_MAX)
	elif event.is_action_pressed(&"jump"):
		unit.jump()
	for ability: StringName in ABILITIES:
		if event.is_action_pressed(ability):
			unit.press(ability)
		elif event.is_action_released(ability):
			unit.release(ability)


func _on_possessed(unit: ForeshockUnit) -> void:
	_arm.spring_length = _arm_length
	rotation = Vector3(-0.08, atan2(unit.position.x, unit.position.z), 0)


func _on_ticking(_tick: int) -> void:
	var unit := client.get_player()
	if unit == null:
		return
	unit.aim_at(_point_under_crosshair(unit))
	if has_controls:
		var keys := Input.get_vector(&"left", &"right", &"forward", &"back")
		unit.set_movement(keys.rotated(-rotation.y))
		unit.set_crouching(Input.is_action_pressed(&"crouch"))


## Shots leave from the unit and not from the camera, so it must aim at what the crosshair covers.
func _point_under_crosshair(unit: ForeshockUnit) -> Vector3:
	var way := -camera.global_basis.z
	var from := camera.global_position + way * (_arm.get_hit_length() + 1.0)
	var to := from + way * AIM_RANGE
	var query := PhysicsRayQueryParameters3D.create(from, to)
	to = get_world_3d().direct_space_state.intersect_ray(query).get("position", to)
	for other: ForeshockUnit in client.get_units():
		if other.get_team() == unit.get_team() or not other.is_alive():
			continue
		for part: Dictionary in other.get_parts():
			var nearest := Geometry3D.get_closest_points_between_segments(
				from, to, part.from, part.to
			)
			if nearest[0].distance_to(nearest[1]) < part.radius:
				to = nearest[0]
	return to

extends Node3D
## Floating numbers, tracers and bursts.

const DEALT := Color.WHITE
const HEADSHOT := Color("ffd23c")
const TAKEN := Color("ff6a5a")
const OTHERS := Color(1, 1, 1, 0.7)
const REJECTED := Color(0.55, 0.55, 0.55, 0.8)

@export var client: ForeshockClient
@export var font: Font

var _beam := BoxMesh.new()
var _ball := SphereMesh.new()
var _lane := 0


func _ready() -> void:
	client.number_shown.connect(_on_number_shown)
	client.cue_played.connect(_on_cue_played)
	client.unit_died.connect(_on_unit_died)
	_ball.radial_segments = 16
	_ball.rings = 8


func _on_number_shown(number: ForeshockNumber) -> void:
	if number.target == null or number.immune:
		return
	var label := Label3D.new()
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.fixed_size = true
	label.no_depth_test = true
	label.font = font
	label.font_size = 64
	label.outline_size = 16
	label.render_priority = 2
	label.outline_render_priority = 1
	label.position = number.point
	add_child(label)
	_write(label, number)
	var rewrite := _write.bind(label, number)
	number.settled.connect(rewrite)

	# Numbers take turns to drift left and right, so that a burst stays readable.
	_lane = (_lane + 1) % 4
	var camera := get_viewport().get_camera_3d()
	var reach := camera.global_position.distance_to(number.point) * 0.09
	var side: float = [-1.9, 1.1, -1.0, 2.1][_lane]
	var drift := (Vector3.UP * 1.3 + camera.global_basis.x * side) * reach
	var tween := label.create_tween().set_trans(Tween.TRANS_CUBIC).set_ease(Tween.EASE_OUT)
	tween.tween_property(label, ^"position", number.point + drift, 0.9)
	tween.tween_property(label, ^"scale", Vector3.ONE * 0.01, 0.15)
	tween.tween_callback(number.settled.disconnect.bind(rewrite))
	tween.tween_callback(label.queue_free)


func _write(label: Label3D, number: ForeshockNumber) -> void:
	var is_own := number.source != null and number.source.is_player()
	label.text = str(number.amount) + ("!" if number.crit else "")
	label.pixel_size = (0.0011 if number.crit else 0.0008) if is_own else 0.00055
	if number.state == ForeshockNumber.REJECTED:
		label.modulate = REJECTED
	elif is_own:
		label.modulate = HEADSHOT if number.crit else DEALT
	else:
		label.modulate = TAKEN if number.target != null and number.target.is_player() else OTHERS


func _on_cue_played(cue: ForeshockCue) -> void:
	var color := Teams.color_of(cue.source.get_team()) if cue.source != null else Color.WHITE
	if cue.name == &"tracer" and cue.source is Trooper:
		var from := (cue.source as Trooper).barrel_tip()
		var beam := _flash(_beam, color.lightened(0.55), (from + cue.point) / 2.0, 0.18)
		beam.quaternion = Quaternion(Vector3.BACK, from.direction_to(cue.point))
		beam.scale = Vector3(0.035, 0.035, maxf(from.distance_to(cue.point), 0.01))
		cue.cancelled.connect(beam.hide)
		_burst(cue.point, color.lightened(0.7), 0.5)
	elif cue.name == &"burst":
		_burst(cue.point, color, 2.0)


func _on_unit_died(unit: ForeshockUnit, _killer: ForeshockUnit) -> void:
	_burst(unit.get_center(), Teams.color_of(unit.get_team()), 3.5)


func _burst(at: Vector3, color: Color, width: float) -> void:
	var ball := _flash(_ball, Color(color, 0.7), at, 0.3)
	ball.scale = Vector3.ONE * width * 0.3
	ball.create_tween().tween_property(ball, ^"scale", Vector3.ONE * width, 0.3)


## A glowing shape that fades and then frees itself.
func _flash(mesh: Mesh, color: Color, at: Vector3, seconds: float) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = color
	var shape := MeshInstance3D.new()
	shape.mesh = mesh
	shape.material_override = material
	shape.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	shape.position = at
	add_child(shape)
	var tween := shape.create_tween()
	tween.tween_property(material, ^"albedo_color:a", 0.0, seconds)
	tween.tween_callback(shape.queue_free)
	return shape

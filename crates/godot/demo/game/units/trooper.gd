class_name Trooper
extends ForeshockUnit
## A robot that is animated from its unit's velocity, stance and pitch.

const STANDING_HEIGHT := 1.9
const STRIDES_PER_METRE := 1.9

@export var paint: StandardMaterial3D

var _stride := 0.0

@onready var _figure: Node3D = $Figure
@onready var _left_leg: Node3D = $Figure/LeftLeg
@onready var _right_leg: Node3D = $Figure/RightLeg
@onready var _arms: Node3D = $Figure/Arms
@onready var _tip: Node3D = $Figure/Arms/Tip
@onready var _plate: Label3D = $Plate
@onready var _bar: MeshInstance3D = $Plate/Bar
@onready var _bar_material: ShaderMaterial = _bar.material_override


func _ready() -> void:
	paint.albedo_color = Teams.color_of(get_team())
	_bar_material.set_shader_parameter(&"color", paint.albedo_color)


func _process(delta: float) -> void:
	if not is_in_view():
		return
	var velocity := get_velocity()
	var speed := Vector2(velocity.x, velocity.z).length()
	var blend := 1.0 - exp(-20.0 * delta)
	_stride += speed * STRIDES_PER_METRE * delta
	var swing := 0.7 if get_stance() == &"airborne" else sin(_stride) * minf(speed / 7.0, 0.8)
	_left_leg.rotation.x = lerpf(_left_leg.rotation.x, swing, blend)
	_right_leg.rotation.x = -_left_leg.rotation.x
	_arms.rotation.x = get_pitch() if is_alive() else -1.3
	_figure.scale.y = lerpf(_figure.scale.y, get_height() / STANDING_HEIGHT, blend)
	_figure.rotation.x = 0.0 if is_alive() else lerpf(_figure.rotation.x, 1.4, blend / 3.0)

	_plate.visible = is_alive() and not is_player()
	_plate.text = Teams.name_of(self)
	_bar_material.set_shader_parameter(&"fill", get_health() / maxf(get_max_health(), 1.0))


func barrel_tip() -> Vector3:
	return _tip.global_position

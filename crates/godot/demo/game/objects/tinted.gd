extends ForeshockObject
## An orb or a barrier, in its team's colour and at the size that the pack gives it.

@export var tint: StandardMaterial3D

@onready var _shape: Node3D = $Shape


func _ready() -> void:
	tint.albedo_color = Color(Teams.color_of(team), tint.albedo_color.a)
	_shape.scale = size if size != Vector3.ZERO else Vector3.ONE * radius * 2.0

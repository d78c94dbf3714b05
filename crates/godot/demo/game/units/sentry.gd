extends ForeshockUnit

@onready var _head: Node3D = $Head


func _process(_delta: float) -> void:
	_head.rotation.x = get_pitch()

@tool
class_name Block
extends StaticBody3D
## A tiled box with its collision shape. Its origin is the middle of its base.

@export var size := Vector3.ONE:
	set(value):
		size = value
		_fit()
@export var color := Color.WHITE:
	set(value):
		color = value
		_fit()

var _mesh := BoxMesh.new()
var _shape := BoxShape3D.new()
var _material := ShaderMaterial.new()
var _model := MeshInstance3D.new()
var _collider := CollisionShape3D.new()


func _init() -> void:
	_material.shader = preload("tiles.gdshader")
	_mesh.material = _material
	_model.mesh = _mesh
	_collider.shape = _shape
	add_child(_model)
	add_child(_collider)
	_fit()


func _fit() -> void:
	_mesh.size = size
	_shape.size = size
	_model.position.y = size.y / 2.0
	_collider.position.y = size.y / 2.0
	_material.set_shader_parameter(&"color", color)
	_material.set_shader_parameter(&"size", size)

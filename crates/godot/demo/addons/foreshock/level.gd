@tool
class_name ForeshockLevel
extends Node3D
## Makes a match's scenery from the collision shapes below it.
##
## Put your level under this node, and give the node to [member ForeshockServer.level]. It takes the
## shapes of each [StaticBody3D], [GridMap] and CSG shape with collision, as they are when the
## server starts. Bodies that move are left out: make doors and lifts from the pack's solid objects.

## How far a [WorldBoundaryShape3D] reaches, in metres.
const BOUNDARY_REACH := 2000.0

## Only shapes on these physics layers count.
@export_flags_3d_physics var collision_mask := 1

# Many cells or bodies may share one shape.
var _surfaces: Dictionary[Shape3D, PackedVector3Array] = {}


## Every triangle, in global coordinates, as [method Mesh.get_faces] would give them.
func get_faces() -> PackedVector3Array:
	var faces := PackedVector3Array()
	for node: Node in find_children("*", "Node3D", true, false):
		if node is StaticBody3D and node is not AnimatableBody3D:
			faces.append_array(_faces_of_body(node as StaticBody3D))
		elif node is GridMap:
			faces.append_array(_faces_of_grid(node as GridMap))
		elif node is CSGShape3D:
			faces.append_array(_faces_of_csg(node as CSGShape3D))
	_surfaces.clear()
	return faces


## Writes the triangles as a [code].glb[/code] file, for the [code]level[/code] of a scenario that
## [code]foreshock serve[/code] or [code]foreshock sim[/code] runs.
func save_gltf(path: String) -> Error:
	var faces := get_faces()
	if faces.is_empty():
		push_error("Foreshock: the level has no collision shapes to save")
		return FAILED
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = faces
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var model := MeshInstance3D.new()
	model.name = "level"
	model.mesh = mesh
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var error := document.append_from_scene(model, state)
	if error == OK:
		error = document.write_to_filesystem(state, path)
	model.free()
	return error


func _faces_of_body(body: StaticBody3D) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for id: int in body.get_shape_owners():
		if body.collision_layer & collision_mask == 0 or body.is_shape_owner_disabled(id):
			continue
		var placement := body.global_transform * body.shape_owner_get_transform(id)
		for index: int in body.shape_owner_get_shape_count(id):
			faces.append_array(_place(body.shape_owner_get_shape(id, index), placement))
	return faces


func _faces_of_grid(grid: GridMap) -> PackedVector3Array:
	var faces := PackedVector3Array()
	if grid.mesh_library == null or grid.collision_layer & collision_mask == 0:
		return faces
	for cell: Vector3i in grid.get_used_cells():
		var turn := grid.get_cell_item_basis(cell).scaled(Vector3.ONE * grid.cell_scale)
		var placement := grid.global_transform * Transform3D(turn, grid.map_to_local(cell))
		var shapes := grid.mesh_library.get_item_shapes(grid.get_cell_item(cell))
		for index: int in range(0, shapes.size(), 2):
			var offset: Transform3D = shapes[index + 1]
			faces.append_array(_place(shapes[index], placement * offset))
	return faces


func _faces_of_csg(csg: CSGShape3D) -> PackedVector3Array:
	if not csg.is_root_shape() or not csg.use_collision:
		return []
	if csg.collision_layer & collision_mask == 0:
		return []
	var shape := csg.bake_collision_shape()
	if shape == null or shape.get_faces().is_empty():
		push_error("Foreshock: %s has no shape yet: start the server a frame later" % csg.name)
		return []
	return _place(shape, csg.global_transform)


func _place(shape: Shape3D, placement: Transform3D) -> PackedVector3Array:
	if shape not in _surfaces:
		_surfaces[shape] = _faces_of_shape(shape)
	var faces := placement * _surfaces[shape]
	# A mirrored shape would be inside out.
	if placement.basis.determinant() < 0.0:
		faces.reverse()
	return faces


static func _faces_of_shape(shape: Shape3D) -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		return (shape as ConcavePolygonShape3D).get_faces()
	if shape is WorldBoundaryShape3D:
		var plane := (shape as WorldBoundaryShape3D).plane
		var sheet := PlaneMesh.new()
		sheet.size = Vector2.ONE * 2.0 * BOUNDARY_REACH
		var turn := Basis(Quaternion(Vector3.UP, plane.normal))
		return Transform3D(turn, plane.get_center()) * sheet.get_faces()
	# The filled debug mesh is the only way in which Godot gives any shape's surface. A copy is
	# filled whatever the original's collider says.
	var faces := (shape.duplicate() as Shape3D).get_debug_mesh().get_faces()
	if faces.is_empty():
		push_error("Foreshock: a %s in the level has no surface" % shape.get_class())
	return faces

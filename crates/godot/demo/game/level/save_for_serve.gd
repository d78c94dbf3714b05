extends SceneTree
## Writes the level for `foreshock serve`. After changing it, run:
## `godot --headless -s game/level/save_for_serve.gd`


func _initialize() -> void:
	var level: ForeshockLevel = preload("courtyard.tscn").instantiate()
	root.add_child(level)
	await process_frame
	quit(level.save_gltf("res://serve/courtyard.glb"))

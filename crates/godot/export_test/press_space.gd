extends SceneTree
## Runs the manual's first script, and presses Space until a hit is confirmed.

const FirstHit := preload("first_hit.gd")

var _game := FirstHit.new()


func _initialize() -> void:
	root.add_child(_game)
	_game.client.number_settled.connect(_on_number_settled)
	create_timer(60.0).timeout.connect(quit.bind(1))


func _process(_delta: float) -> bool:
	Input.action_release(&"ui_accept")
	Input.action_press(&"ui_accept")
	return false


func _on_number_settled(number: ForeshockNumber) -> void:
	if number.state == ForeshockNumber.CONFIRMED:
		quit()

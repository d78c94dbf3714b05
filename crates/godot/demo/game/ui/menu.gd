class_name Menu
extends CanvasLayer
## The first screen.

signal alone_chosen
signal host_chosen(address: String, port: int)
signal join_chosen(address: String, port: int)
signal token_chosen(token: String)

@onready var _name: LineEdit = %Name
@onready var _address: LineEdit = %Address
@onready var _token: LineEdit = %Token
@onready var _status: Label = %Status
@onready var _alone: Button = %Alone
@onready var _host: Button = %Host
@onready var _join: Button = %Join
@onready var _serve: Button = %Serve


func _ready() -> void:
	_alone.pressed.connect(func() -> void: _choose(alone_chosen.emit))
	_host.pressed.connect(func() -> void: _choose_address(host_chosen))
	_join.pressed.connect(func() -> void: _choose_address(join_chosen))
	_serve.pressed.connect(func() -> void: _choose(token_chosen.emit.bind(_token.text)))
	open("")


## Shows the menu, with the reason that the last match ended.
func open(reason: String) -> void:
	show()
	_status.text = reason.left(1).to_upper() + reason.substr(1)
	_set_busy(false)
	_alone.grab_focus()


func player_name() -> String:
	return _name.text if _name.text.strip_edges() != "" else _name.placeholder_text


func _choose_address(chosen: Signal) -> void:
	var parts := _address.text.strip_edges().rsplit(":", false, 1)
	if parts.size() != 2 or not parts[1].is_valid_int():
		open("an address is HOST:PORT, such as 127.0.0.1:7777")
	else:
		_choose(chosen.emit.bind(parts[0], parts[1].to_int()))


func _choose(start: Callable) -> void:
	_status.text = "Joining…"
	_set_busy(true)
	start.call()


func _set_busy(busy: bool) -> void:
	for button: Button in [_alone, _host, _join, _serve]:
		button.disabled = busy

class_name Hud
extends CanvasLayer
## Health, abilities, the score, chat, and the panel that makes the link worse.

signal leave_chosen

const LOG_LINES := 6
const KEYS: Dictionary[StringName, String] = {
	&"rifle": "Left click", &"orb": "Right click", &"dash": "Shift", &"barrier": "Q"
}

@export var client: ForeshockClient
@export var loopback: ForeshockLoopback
@export var player: Player

## How many of the player's numbers have ended in each state.
var settled: Dictionary[int, int] = {}

var _lines: PackedStringArray = []
var _slots: Dictionary[StringName, ProgressBar] = {}

@onready var _health: ProgressBar = %Health
@onready var _health_text: Label = %HealthText
@onready var _blue: Label = %Blue
@onready var _red: Label = %Red
@onready var _notice: Label = %Notice
@onready var _log: Label = %Log
@onready var _chat: LineEdit = %Chat
@onready var _link: Control = %Link
@onready var _lag: Slider = %Lag
@onready var _loss: Slider = %Loss
@onready var _lag_text: Label = %LagText
@onready var _loss_text: Label = %LossText
@onready var _predict: Button = %Predict
@onready var _tally: Label = %Tally
@onready var _leave: Button = %Leave
@onready var _marker: Control = %Marker
@onready var _hurt: Control = %Hurt


func _ready() -> void:
	client.number_shown.connect(_on_number_shown)
	client.number_settled.connect(_on_number_settled)
	client.unit_died.connect(_on_unit_died)
	client.message_received.connect(_on_message_received)
	_chat.text_submitted.connect(_on_chat_submitted)
	_leave.pressed.connect(leave_chosen.emit)
	_lag.value_changed.connect(func(ms: float) -> void: loopback.round_trip = ms / 1000.0)
	_loss.value_changed.connect(func(percent: float) -> void: loopback.loss = percent / 100.0)
	_predict.toggled.connect(func(is_on: bool) -> void: client.predict = is_on)
	_lag.value = loopback.round_trip * 1000.0


func _process(delta: float) -> void:
	var unit := client.get_player()
	_show_link()
	if not visible or unit == null or not unit.is_in_view():
		return
	_health.value = unit.get_health() / unit.get_max_health()
	_health_text.text = "%d" % ceilf(unit.get_health())
	_notice.text = "" if unit.is_alive() else "Back in %d" % maxf(ceilf(unit.get_respawn_in()), 1)
	for ability: StringName in _slots:
		var button := unit.get_ability(ability)
		_slots[ability].value = 1.0 - button.cooldown_left / maxf(button.cooldown, 0.001)
	var score := client.get_match_data("score").get_string_from_utf8()
	var kills: Dictionary = JSON.parse_string(score) if score != "" else {}
	_blue.text = "%d" % kills.get(str(Teams.BLUE), 0)
	_red.text = "%d" % kills.get(str(Teams.RED), 0)
	_marker.modulate.a = move_toward(_marker.modulate.a, 0.0, 4.0 * delta)
	_hurt.modulate.a = move_toward(_hurt.modulate.a, 0.0, 2.5 * delta)


func _input(event: InputEvent) -> void:
	if not visible:
		return
	if event.is_action_pressed(&"ui_cancel"):
		_give_controls(_chat.visible or not player.has_controls)
	elif event.is_action_pressed(&"chat") and not _chat.visible:
		_give_controls(false)
		_chat.show()
		_chat.edit()
	else:
		return
	get_viewport().set_input_as_handled()


func _unhandled_input(event: InputEvent) -> void:
	if visible and event is InputEventMouseButton and event.is_pressed():
		_give_controls(true)


## Shows it for a new match. The sliders are for a server in this same game.
func open(is_local: bool) -> void:
	show()
	_link.visible = is_local
	_lines.clear()
	_add_line("WASD move · Space jump · C crouch · Enter chat")
	settled.clear()
	for slot: Node in _slots.values():
		slot.queue_free()
	_slots.clear()
	var pack := client.get_active_pack()
	for ability: StringName in client.get_player().get_abilities():
		var slot: ProgressBar = preload("slot.tscn").instantiate()
		var title: String = pack.get_definition_meta(&"ability", ability).get("title", ability)
		(slot.get_node(^"Title") as Label).text = title
		(slot.get_node(^"Key") as Label).text = KEYS.get(ability, "")
		%Slots.add_child(slot)
		_slots[ability] = slot
	_give_controls(true)


func _give_controls(to_player: bool) -> void:
	player.has_controls = to_player
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if to_player else Input.MOUSE_MODE_VISIBLE
	_leave.visible = not to_player
	_chat.clear()
	_chat.hide()


func _show_link() -> void:
	_lag_text.text = "Lag %d ms" % _lag.value
	_loss_text.text = "Loss %d%%" % _loss.value
	var counts: Array[int] = [
		roundi(client.get_stats().get("round_trip", 0.0) * 1000.0),
		settled.get(ForeshockNumber.CONFIRMED, 0),
		settled.get(ForeshockNumber.CORRECTED, 0),
		settled.get(ForeshockNumber.REJECTED, 0),
	]
	_tally.text = "Round trip %d ms\n%d confirmed · %d corrected · %d rejected" % counts


func _on_number_shown(number: ForeshockNumber) -> void:
	if number.source != null and number.source.is_player() and not number.immune:
		_marker.modulate = Color("ffd23c") if number.crit else Color.WHITE
	elif number.target != null and number.target.is_player():
		_hurt.modulate.a = 1.0


func _on_number_settled(number: ForeshockNumber) -> void:
	settled[number.state] = settled.get(number.state, 0) + 1


func _on_unit_died(unit: ForeshockUnit, killer: ForeshockUnit) -> void:
	if killer != null:
		_add_line("%s took out %s" % [Teams.name_of(killer), Teams.name_of(unit)])


func _on_message_received(bytes: PackedByteArray) -> void:
	_add_line(bytes.get_string_from_utf8())


func _on_chat_submitted(text: String) -> void:
	if text.strip_edges() != "":
		client.send_message(text.to_utf8_buffer())
	_give_controls(true)


func _add_line(line: String) -> void:
	_lines.append(line)
	_lines = _lines.slice(-LOG_LINES)
	_log.text = "\n".join(_lines)

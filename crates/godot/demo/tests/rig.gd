extends Node
## A server and one player over a loopback, on a clock that the test turns.

const PACK := """
[host]
actions = [{ name = "smite", with = ["force"] }]
conditions = ["is_lucky"]
events = [{ name = "burnt", with = ["heat"] }]

[unit.mage]
abilities = ["zap", "bolt", "pray", "gamble"]
effects = ["mortal"]
meta = { title = "Mage", ranks = [1, 2] }

[unit.wolf]
stats = { max_health = 1000 }
abilities = ["zap"]

[ability.zap]
cooldown = "1s"
on_cast = [{ damage = 10, to = { ray = 30, cue = "beam" } }]

[ability.bolt]
on_cast = [{ spawn = "bolt" }]

[object.bolt]
speed = 10
range = 30
on_hit = [{ damage = 7 }]

[ability.pray]
on_cast = [{ call = "smite", with = { force = 4 }, to = { area = 30 } }]

[ability.gamble]
requires = "is_lucky()"

[effect.mortal]
on_event.burnt = [{ damage = "heat" }]

[effect.shielded]
duration = "5s"
tags = ["invulnerable"]
"""

var server := ForeshockServer.new()
var client := ForeshockClient.new()
var link := ForeshockLoopback.new()
var mage: ForeshockUnit
var wolf: ForeshockUnit
var numbers: Array[ForeshockNumber] = []

var _ticks := 0


func _init(parent: Node) -> void:
	server.pack = ForeshockPack.from_text(PACK)
	server.seed = 1
	link.server = server
	link.client = client
	link.round_trip = 0.2
	for node: Node in [server, client, link]:
		add_child(node)
	process_mode = PROCESS_MODE_DISABLED
	server.manual_time = 0.0
	client.manual_time = 0.0
	server.peer_joined.connect(func(peer: int) -> void: server.possess(peer, mage))
	client.number_shown.connect(numbers.append)
	parent.add_child(self)


## Starts the match, and plays until the player can act. The mage faces the wolf.
func begin() -> ForeshockUnit:
	server.start()
	mage = server.spawn("mage", 1, Vector3.ZERO)
	wolf = server.spawn("wolf", 2, Vector3(0, 0, -8))
	link.join()
	play(2.0)
	return client.get_player()


func play(seconds: float) -> void:
	for _tick: int in roundi(seconds * 30.0):
		_ticks += 1
		server.manual_time = _ticks / 30.0
		client.manual_time = server.manual_time
		link.deliver()
		if server.is_running():
			server.tick()
		if client.is_active():
			client.poll()

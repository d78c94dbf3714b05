class_name ForeshockLoopback
extends Node
## Joins a client to a server in the same game, over a link as bad as you like.
##
## It is for playing alone, for the host's own player, and for feeling what lag does. Start the
## server, then call [method join].

## The server to join.
@export var server: ForeshockServer
## The client that joins it.
@export var client: ForeshockClient
## The time there and back. It may change at any moment.
@export_range(0.0, 1.0, 0.01, "suffix:s") var round_trip := 0.0
## The share of datagrams that are lost, each way.
@export_range(0.0, 1.0, 0.01) var loss := 0.0

## The server's peer for the client, or 0.
var peer := 0

var _to_server: Array[Datagram] = []
var _to_client: Array[Datagram] = []


func _init() -> void:
	# Before the server's tick, or an input that has arrived would miss it.
	process_priority = -1


func _process(_delta: float) -> void:
	deliver()


## Opens a new connection, and has the client join over it.
func join() -> Error:
	if server == null or client == null:
		push_error("Foreshock: a ForeshockLoopback needs a `server` and a `client`")
		return FAILED
	var opened := server.add_peer()
	if opened == 0:
		return FAILED
	if client.join() != OK:
		server.remove_peer(opened)
		return FAILED
	if peer != 0:
		server.remove_peer(peer)
	peer = opened
	_to_server.clear()
	_to_client.clear()
	if not server.stopped.is_connected(_on_server_stopped):
		server.stopped.connect(_on_server_stopped)
		server.datagram_ready.connect(_on_server_datagram)
		client.datagram_ready.connect(_on_client_datagram)
	return OK


## Hands over the datagrams that have arrived. It does this in every frame by itself.
func deliver() -> void:
	while _has_arrived(_to_server):
		var datagram: Datagram = _to_server.pop_front()
		server.handle_packet(peer, datagram.bytes)
	while _has_arrived(_to_client):
		var datagram: Datagram = _to_client.pop_front()
		if client.is_active():
			client.handle_packet(datagram.bytes)


func _on_server_datagram(to: int, bytes: PackedByteArray) -> void:
	if to == peer:
		_send(_to_client, bytes)


func _on_client_datagram(bytes: PackedByteArray) -> void:
	if peer != 0:
		_send(_to_server, bytes)


func _on_server_stopped() -> void:
	peer = 0
	_to_server.clear()


func _send(queue: Array[Datagram], bytes: PackedByteArray) -> void:
	if loss == 0.0 or randf() >= loss:
		queue.append(Datagram.new(_now() + round_trip / 2.0, bytes))


func _has_arrived(queue: Array[Datagram]) -> bool:
	return not queue.is_empty() and queue[0].arrival <= _now()


func _now() -> float:
	return client.manual_time if client.manual_time >= 0.0 else Time.get_ticks_usec() / 1e6


class Datagram:
	var arrival: float
	var bytes: PackedByteArray

	func _init(at: float, payload: PackedByteArray) -> void:
		arrival = at
		bytes = payload

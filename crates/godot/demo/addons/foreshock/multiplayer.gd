class_name ForeshockMultiplayer
extends Node
## Carries a match over the game's [MultiplayerPeer], beside its own RPCs.
##
## Like any node with RPCs, it must have the same path for everyone. The host starts its
## [member server], and the others call [method ForeshockClient.join]. A player who has left joins
## again over a new connection. Encryption and logins are up to the [MultiplayerPeer].

## The server, which only the host needs. Set it before this node enters the tree.
@export var server: ForeshockServer
## The client, which a dedicated server does without. Set it before this node enters the tree.
@export var client: ForeshockClient

var _peer_by_id: Dictionary[int, int] = {}
var _id_by_peer: Dictionary[int, int] = {}


func _ready() -> void:
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	if server != null:
		server.datagram_ready.connect(_on_server_datagram)
		server.stopped.connect(_on_server_stopped)
	if client != null:
		client.datagram_ready.connect(_on_client_datagram)


## The multiplayer id behind one of the server's peers, or 0 if it did not come this way.
func get_multiplayer_id(peer: int) -> int:
	return _id_by_peer.get(peer, 0)


func _on_peer_disconnected(id: int) -> void:
	if id in _peer_by_id:
		server.remove_peer(_peer_by_id[id])
		_id_by_peer.erase(_peer_by_id[id])
		_peer_by_id.erase(id)


func _on_server_stopped() -> void:
	_peer_by_id.clear()
	_id_by_peer.clear()


func _on_server_datagram(peer: int, bytes: PackedByteArray) -> void:
	if peer in _id_by_peer and _is_connected():
		_to_client.rpc_id(_id_by_peer[peer], bytes)


func _on_client_datagram(bytes: PackedByteArray) -> void:
	if _is_connected() and not multiplayer.is_server():
		_to_server.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, bytes)


func _is_connected() -> bool:
	var link := multiplayer.multiplayer_peer
	return link != null and link.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED


@rpc("any_peer", "call_remote", "unreliable")
func _to_server(bytes: PackedByteArray) -> void:
	if server == null or not server.is_running():
		return
	var id := multiplayer.get_remote_sender_id()
	if id not in _peer_by_id:
		_peer_by_id[id] = server.add_peer()
		_id_by_peer[_peer_by_id[id]] = id
	server.handle_packet(_peer_by_id[id], bytes)


@rpc("authority", "call_remote", "unreliable")
func _to_client(bytes: PackedByteArray) -> void:
	if client != null and client.is_active():
		client.handle_packet(bytes)

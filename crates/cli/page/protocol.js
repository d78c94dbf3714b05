// What the page and the `foreshock` process say to each other. The Rust side is src/play/message.rs.
// Places are [x, z] in metres, and times are in seconds. Content is referred to by its name.

/** @typedef {[number, number]} Point */
/** @typedef {{name: ?string, text: ?string, colour: ?string, icon: ?string}} Meta */
/** @typedef {"unit" | "ability" | "object" | "effect" | "damage" | "resource"} Table */

/**
 * @typedef {object} Scene What holds until the rules or the arena change.
 * @property {"scene"} type
 * @property {string} title
 * @property {string} hint
 * @property {?Point} size
 * @property {{min: Point, max: Point}[]} walls
 * @property {[Point, Point][]} level The steep faces of the level's model, as lines.
 * @property {Record<Table, Record<string, Meta>>} meta
 * @property {{kind: string, abilities: string[]}[]} classes The unit types that the player may become.
 * @property {?string} class The one that the player is.
 */

/** @typedef {{kind: string, stacks: number, left: ?number}} Effect */

/**
 * @typedef {object} Unit
 * @property {number} id
 * @property {?string} name What a recording calls it.
 * @property {string} kind
 * @property {number} team
 * @property {Point} at
 * @property {Point} facing
 * @property {number} radius
 * @property {number} health
 * @property {number} maxHealth
 * @property {number} shield
 * @property {boolean} alive
 * @property {boolean} hidden
 * @property {?number} respawn
 * @property {Effect[]} effects
 * @property {{kind: string, progress: number, channelling: boolean}[]} casts One for each busy lane.
 * @property {number} height Of its feet.
 * @property {?number} owner Who summoned it.
 * @property {?Point} ghost Where the server has it.
 */

/**
 * @typedef {object} Thing A projectile, zone or barrier.
 * @property {string} id
 * @property {string} kind
 * @property {number} team
 * @property {Point} at
 * @property {Point} heading
 * @property {number} speed
 * @property {number} radius
 * @property {?Point} size Across its heading and along it, for a box.
 * @property {?number} health What is left, if it can be shot and this view is told.
 */

/**
 * @typedef {object} Slot One button of the ability bar.
 * @property {string} kind
 * @property {number} cooldown
 * @property {number} left
 * @property {number} charges
 * @property {number} maxCharges
 * @property {number} castTime
 * @property {?number} reach How far it really acts.
 * @property {[string, number][]} costs
 * @property {?string} refusal Why a press would fail, other than having to wait.
 * @property {?number} target The unit that a press would be aimed at.
 */

/** @typedef {{id: number, pools: {kind: string, value: number, max: number}[], slots: Slot[]}} Own */
/** @typedef {{rtt: number, jitter: number, loss: number}} Link In milliseconds and per cent. */

/**
 * @typedef {object} Totals
 * @property {number} pending
 * @property {number} confirmed
 * @property {number} corrected
 * @property {number} rejected
 * @property {number} reported
 * @property {Record<string, number>} causes
 * @property {?number} lead How long recent numbers stood before the server confirmed them.
 */

/**
 * @typedef {object} Net
 * @property {?Link} link
 * @property {boolean} predict
 * @property {?number} roundTrip
 * @property {number} silence
 * @property {Totals} totals
 * @property {Record<string, number>} score Each team's kills.
 * @property {?[number, number]} dodging Projectiles that hit the player, and those that it saw do so.
 */

/** @typedef {{heading: string, details: string}} Problem */
/** @typedef {{length: number, paused: boolean, speed: number}} Playback */

/**
 * @typedef {object} Hit
 * @property {?number} source
 * @property {?number} target
 * @property {number} amount
 * @property {?string} damage
 * @property {boolean} heal
 * @property {boolean} crit
 * @property {boolean} immune
 * @property {?string} outcome The name that a `cancel` step gave it, such as "dodged".
 */

/**
 * @typedef {object} Cue
 * @property {string} id
 * @property {string} kind
 * @property {?number} source
 * @property {?number} target
 * @property {Point} at
 * @property {Point} direction
 * @property {Record<string, number | undefined>} values
 */

/**
 * @typedef {{type: "predicted", handle: number, hit: Hit}
 *   | {type: "confirmed", handle: number}
 *   | {type: "corrected", handle: number, hit: Hit, cause: string}
 *   | {type: "rejected", handle: number, cause: string}
 *   | {type: "reported", hit: Hit}
 *   | {type: "cue", cue: Cue}
 *   | {type: "cancelled", id: string}
 *   | {type: "died", unit: number, killer: ?number}
 *   | {type: "logged", text: string}
 *   | {type: "cleared"}} News
 */

/**
 * @typedef {object} Frame
 * @property {"frame"} type
 * @property {number} time
 * @property {?string} status Why there is nothing to play, when that is so.
 * @property {Unit[]} units
 * @property {Thing[]} objects
 * @property {?Own} own
 * @property {?Net} net
 * @property {?Playback} playback
 * @property {News[]} news What has happened since the last frame.
 */

/**
 * @typedef {Scene | Frame
 *   | {type: "notice", text: string}
 *   | {type: "problem", problem: ?Problem}
 *   | {type: "replaced"}} Message
 */

/**
 * @typedef {{type: "steer", movement: Point, cursor: ?Point, crouch: boolean, held: number[]}
 *   | {type: "press" | "release", slot: number}
 *   | {type: "class", name: string}
 *   | {type: "link"} & Link
 *   | {type: "predict" | "pause", on: boolean}
 *   | {type: "seek", time: number}
 *   | {type: "speed", factor: number}
 *   | {type: "frame" | "reset" | "jump"}} Order
 */

/** @typedef {(order: Order) => void} Send */

/**
 * Opens the socket. Orders given while it is not open are dropped.
 * @param {(message: Message) => void} receive
 * @param {() => void} closed
 * @returns {(order: Order) => boolean} Sends an order, and says whether it went.
 */
export function connect(receive, closed) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  socket.addEventListener("message", (event) => receive(JSON.parse(event.data)));
  socket.addEventListener("close", closed);
  return (order) => {
    const open = socket.readyState === WebSocket.OPEN;
    if (open) socket.send(JSON.stringify(order));
    return open;
  };
}

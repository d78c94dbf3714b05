// How content looks: what its `meta` says, and a default for whatever that leaves out.

import { spoken } from "./dom.js";

/** @import { Hit, Scene, Table } from "./protocol.js" */
/** @typedef {{name: string, text: string, colour: string, icon: string}} Look */

export const HEALING = "#62dd9b";
export const OWN = "#ffffff";
const UNTYPED = "#f2efe6";
const ALLY = "#4db2ff";
const ENEMY = "#ff5d66";
const TEAMS = ["#c792ff", ALLY, ENEMY, "#ffd166", "#5fe0c0", "#ff9de1"];
/** None of them is green, which means healing. */
const PALETTE = ["#ff9d5c", "#ffd166", "#7cc4ff", "#a99bff", "#ff9de1"];
/** How much red, green and blue each add to a colour's luminance. */
const LUMA = [0.2126, 0.7152, 0.0722];
/** It gives a contrast of about five to one against the floor and the panel. */
const LUMINANCE_MIN = 0.24;

/**
 * The icon and colour of content without `meta`, by the start of a word in its name.
 * @type {[RegExp, string, string][]}
 */
const GUESSES = [
  [/(^|_)(fire|flame|burn|ignit|rocket|meteor)/, "flame", "#ff7a1a"],
  [/(^|_)(frost|ice|cold|chill|freez|snow)/, "snow", "#8fdcff"],
  [/(^|_)(lightning|shock|bolt|zap|thunder)/, "bolt", "#ffe45e"],
  [/(^|_)(poison|venom|toxi|acid)/, "skull", "#b9e04a"],
  [/(^|_)(heal|mend|regen|cure|reviv)/, "heart", HEALING],
  [/(^|_)(shield|ward|barrier|block|parry|armou?r)/, "shield", "#9fd0ff"],
  [/(^|_)(physical|sword|slash|strike|melee|fighter|warrior|knight)/, "sword", UNTYPED],
  [/(^|_)(rifle|gun|pistol|shot|bullet|snip)/, "gun", "#ffd75e"],
  [/(^|_)(bow|arrow|archer)/, "bow", "#d9f0a3"],
  [/(^|_)(bomb|grenade|mine|blast)/, "bomb", "#ff9d5c"],
  [/(^|_)(dash|blink|sprint|leap|haste)/, "boot", "#a99bff"],
  [/(^|_)(stun|holy|nova)/, "star", "#ffe08a"],
  [/(^|_)(arcane|magic|mage)/, "orb", "#c58cff"],
  [/(^|_)mana/, "orb", "#4f9dff"],
];

const probe = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/**
 * A colour's red, green and blue, from 0 to 255.
 * @param {string} colour As #rrggbb.
 */
function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/**
 * The colour, made as much lighter as it takes to be read on the dark page.
 * @param {string} colour As #rrggbb.
 */
function legible(colour) {
  const luminance = (/** @type {number[]} */ channels) =>
    channels.reduce((sum, value, index) => sum + LUMA[index] * (value / 255) ** 2.2, 0);
  let channels = channelsOf(colour);
  while (luminance(channels) < LUMINANCE_MIN) {
    channels = channels.map((value) => Math.min(255, Math.round(value * 1.05 + 6)));
  }
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * A CSS colour as #rrggbb, or for anything else a colour picked by the name.
 * @param {?string | undefined} colour
 * @param {string} name
 */
function colourOf(colour, name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  const fallback = PALETTE[hash % PALETTE.length];
  probe.fillStyle = fallback;
  probe.fillStyle = colour ?? fallback;
  return probe.fillStyle.startsWith("#") ? legible(probe.fillStyle) : fallback;
}

/**
 * @param {string} colour As #rrggbb.
 * @param {number} opacity
 */
export function faded(colour, opacity) {
  return (
    colour +
    Math.round(opacity * 255)
      .toString(16)
      .padStart(2, "0")
  );
}

/**
 * @param {string} colour As #rrggbb.
 * @param {number} brightness From 0 for black to 1.
 */
export function shaded(colour, brightness) {
  const channels = channelsOf(colour).map((value) => value * brightness);
  return `rgb(${channels.join(" ")})`;
}

export class Looks {
  /** @type {Map<string, Look>} */
  #known = new Map();
  #meta;

  /**
   * The player's team, which decides who is drawn as a friend. A recording has none.
   * @type {?number}
   */
  side = null;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#meta = scene.meta;
  }

  /**
   * @param {Table} table
   * @param {string} kind
   * @returns {Look}
   */
  of(table, kind) {
    const key = `${table}.${kind}`;
    const known = this.#known.get(key);
    if (known) return known;
    const meta = Object.hasOwn(this.#meta[table], kind) ? this.#meta[table][kind] : null;
    const [, icon = "", colour] = GUESSES.find(([words]) => words.test(kind)) ?? [];
    const look = {
      name: meta?.name ?? spoken(kind),
      text: meta?.text ?? "",
      colour: colourOf(meta?.colour ?? colour, kind),
      icon: meta?.icon?.toLowerCase() ?? icon,
    };
    this.#known.set(key, look);
    return look;
  }

  /** @param {Hit} hit */
  hit({ heal, damage }) {
    if (heal) return HEALING;
    return damage === null ? UNTYPED : this.of("damage", damage).colour;
  }

  /** @param {number} team */
  team(team) {
    if (this.side === null) return TEAMS[team % TEAMS.length];
    return team === this.side ? ALLY : ENEMY;
  }
}

// The numbers that float over units. Each keeps its element from prediction to settlement.

import { byId, make, spoken, tinted } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Easel } from "./paint.js" */
/** @import { Hit, News, Point } from "./protocol.js" */
/** @typedef {"predicted" | "confirmed" | "corrected" | "rejected" | "reported"} State */

/**
 * @typedef {object} Floater
 * @property {HTMLElement} element
 * @property {string} text
 * @property {Point} place Where its target stood.
 * @property {Point} drift In pixels, to keep clear of its neighbours.
 * @property {number} born
 * @property {number} ends Infinity until the server has spoken.
 */

const NUMBERS_MAX = 160;
/** Seconds on screen after settling. A surprise stays longer, to be read. */
const LINGER = {
  predicted: Infinity,
  confirmed: 0.8,
  reported: 0.9,
  overheard: 0.6,
  corrected: 1.7,
  rejected: 1.7,
};
const FADE = 0.25;
/** @type {Point[]} Where successive numbers over one unit go. */
const LANES = [
  [-34, -52],
  [34, -52],
  [-88, -30],
  [88, -30],
  [0, -88],
  [-68, -84],
  [68, -84],
  [-84, 6],
  [84, 6],
];

/**
 * Gives a number's element the shape of a state.
 * @param {HTMLElement} element
 * @param {State} state
 * @param {string} text
 * @param {{was?: string, cause?: string}} story
 */
export function dress(element, state, text, { was, cause } = {}) {
  element.dataset.state = state;
  element.replaceChildren(make("span", "amount", text));
  if (was) element.prepend(make("s", "", was), glyph("arrow"));
  if (state === "confirmed") element.append(glyph("tick"));
  if (state === "rejected") element.append(glyph("cross"));
  if (cause) element.append(make("small", "", spoken(cause)));
  return element;
}

/** @param {Hit} hit */
function textOf({ amount, heal, crit, immune }) {
  return immune ? "Immune" : `${heal ? "+" : ""}${amount}${crit ? "!" : ""}`;
}

export class Numbers {
  #layer = byId("numbers");
  /** @type {Set<Floater>} */
  #floaters = new Set();
  /** @type {Map<number, Floater>} */
  #pending = new Map();

  /**
   * @param {News} news
   * @param {Omit<Easel, "pen">} sight
   */
  hear(news, sight) {
    if (news.type === "predicted" || news.type === "reported") {
      const floater = this.#add(news.hit, news.type, sight);
      if (floater && news.type === "predicted") this.#pending.set(news.handle, floater);
    } else if (news.type === "cleared") {
      for (const floater of this.#floaters) this.#remove(floater);
      this.#pending.clear();
    } else if ("handle" in news) {
      this.#settle(news, sight);
    }
  }

  /**
   * @param {Hit} hit
   * @param {State} state
   * @param {Omit<Easel, "pen">} sight
   */
  #add(hit, state, { units, looks, camera, me, time }) {
    const target = units.get(hit.target);
    const [dealt, taken] = [hit.source === me?.id, hit.target === me?.id];
    const overheard = !dealt && !taken;
    if (!target || !camera.sees(target.at, 2)) return null;
    if (this.#floaters.size >= NUMBERS_MAX) {
      if (overheard) return null;
      this.#remove([...this.#floaters][0]);
    }
    const element = tinted(make("div", "number"), looks.hit(hit));
    const hurts = taken && !dealt && !hit.heal;
    element.classList.toggle("crit", hit.crit);
    element.classList.toggle("overheard", overheard && Boolean(me));
    element.classList.toggle("taken", hurts);
    const text = (hurts && !hit.immune ? "−" : "") + textOf(hit);
    const drift = this.#freeLane(target.at, overheard || hurts ? 0.62 : 1, camera.scale);
    const floater = {
      element,
      text,
      place: target.at,
      drift,
      born: time,
      ends: time + LINGER[overheard && me ? "overheard" : state],
    };
    this.#layer.append(dress(element, state, text));
    this.#floaters.add(floater);
    return floater;
  }

  /**
   * The first lane with room in it, or else the one with the most.
   * @param {Point} place
   * @param {number} spread
   * @param {number} scale
   * @returns {Point}
   */
  #freeLane(place, spread, scale) {
    const others = [...this.#floaters].map((other) =>
      [0, 1].map((axis) => (other.place[axis] - place[axis]) * scale + other.drift[axis]),
    );
    const lanes = LANES.map(([x, y]) => /** @type {Point} */ ([x * spread, y * spread - 8]));
    const rooms = lanes.map(([x, y]) =>
      Math.min(
        1,
        ...others.map(([left, top]) => Math.max(Math.abs(left - x) / 54, Math.abs(top - y) / 30)),
      ),
    );
    return lanes[rooms.indexOf(Math.max(...rooms))];
  }

  /**
   * @param {Extract<News, {type: "confirmed" | "corrected" | "rejected"}>} news
   * @param {Omit<Easel, "pen">} sight
   */
  #settle(news, { looks, time }) {
    const floater = this.#pending.get(news.handle);
    if (!floater) return;
    this.#pending.delete(news.handle);
    const { element, text } = floater;
    floater.ends = time + LINGER[news.type];
    if (news.type === "corrected") {
      element.classList.toggle("crit", news.hit.crit);
      tinted(element, looks.hit(news.hit));
      dress(element, news.type, textOf(news.hit), { was: text, cause: news.cause });
    } else {
      dress(element, news.type, text, news.type === "rejected" ? news : {});
    }
  }

  /** @param {Floater} floater */
  #remove(floater) {
    floater.element.remove();
    this.#floaters.delete(floater);
  }

  /** @param {Easel} easel */
  place({ camera, time }) {
    for (const floater of this.#floaters) {
      const { element, place, drift, born, ends } = floater;
      if (time >= ends) {
        this.#remove(floater);
        continue;
      }
      const age = Math.max(0, time - born);
      const [x, y] = camera.toScreen(place);
      const out = 1 - 0.5 * Math.exp(-14 * age);
      const [left, top] = [x + drift[0] * out, y + drift[1] * out - 12 * Math.min(age, 2)];
      const pop = 1 + 0.4 * Math.exp(-16 * age);
      element.style.transform = `translate(${left}px, ${top}px) translate(-50%, -50%) scale(${pop})`;
      element.style.opacity = String(Math.min(1, (ends - time) / FADE));
    }
  }
}

// The numbers that float over units. Each keeps its element from prediction to settlement.

import { byId, make, shortened, spoken, tinted } from "./dom.js";
import { glyph } from "./glyphs.js";
import { radiusOf } from "./units.js";

/** @import { Easel } from "./paint.js" */
/** @import { Hit, News, Point } from "./protocol.js" */
/** @typedef {"predicted" | "confirmed" | "corrected" | "rejected" | "reported"} State */

/**
 * @typedef {object} Floater
 * @property {HTMLElement} element
 * @property {string} text
 * @property {number} target
 * @property {Point} place Where its target was last seen alive.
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
/** With fewer pixels to a metre, the numbers of a recording are drawn small. */
const ROOMY = 25;
const FADE = 0.25;
/** Pixels from a number's middle to the side and to the top of the view, at the least. */
const EDGE = [56, 24];
/** Pixels that the score and a number's rise take up at the top. */
const HEADROOM = 84;
/**
 * Where numbers go, in pixels from a unit's edge, mirrored left and right. The player's own hits
 * have the space above the plate to themselves.
 * @type {Record<"above" | "below" | "beside", Point[]>}
 */
// prettier-ignore
const LANES = {
  above: [[0, -58], [48, -50], [22, -92], [62, -14], [84, -86], [104, -48]],
  below: [[26, 10], [12, 34], [62, 22], [48, 50]],
  beside: [[16, 0], [12, 8]],
};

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
function textOf({ amount, heal, crit, immune, outcome }) {
  if (outcome) return shortened(spoken(outcome));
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
  #add(hit, state, sight) {
    const { units, looks, camera, me, time } = sight;
    const target = units.get(hit.target);
    const [dealt, taken] = [hit.source === me?.id, hit.target === me?.id];
    const overheard = !dealt && !taken;
    if (!target || !camera.sees(target.at, 2)) return null;
    if (this.#floaters.size >= NUMBERS_MAX) {
      if (overheard) return null;
      this.#remove([...this.#floaters][0]);
    }
    const [faint, hurts] = [
      overheard && (Boolean(me) || camera.scale < ROOMY),
      taken && !dealt && !hit.heal,
    ];
    const lanes = LANES[faint ? "beside" : taken ? "below" : "above"];
    const { drift, crowded } = this.#freeLane(target.at, lanes, radiusOf(sight, target), camera);
    if (crowded && overheard) return null;
    const element = tinted(make("div", "number"), looks.hit(hit));
    element.classList.toggle("crit", hit.crit);
    element.classList.toggle("overheard", faint);
    element.classList.toggle("minor", taken || hit.immune || !me);
    element.classList.toggle("taken", hurts);
    const text = (hurts && !hit.immune ? "−" : "") + textOf(hit);
    const floater = {
      element,
      text,
      target: target.id,
      place: target.at,
      drift,
      born: time,
      ends: time + LINGER[faint ? "overheard" : state],
    };
    this.#layer.append(dress(element, state, text));
    this.#floaters.add(floater);
    return floater;
  }

  /**
   * The first lane with room in it, or else the one with the most. Near the top of the view, the
   * lanes above a unit go below it.
   * @param {Point} place
   * @param {Point[]} offsets
   * @param {number} radius
   * @param {Easel["camera"]} camera
   */
  #freeLane(place, offsets, radius, camera) {
    const { scale } = camera;
    const rise = (/** @type {number} */ y) =>
      y < 0 && camera.toScreen(place)[1] + y < HEADROOM ? -y : y;
    const others = [...this.#floaters]
      .filter((other) => offsets === LANES.beside || !other.element.matches(".overheard"))
      .map((other) =>
        [0, 1].map((axis) => (other.place[axis] - place[axis]) * scale + other.drift[axis]),
      );
    const lanes = offsets.flatMap(([x, y]) =>
      [1, -1].map(
        (side) =>
          /** @type {Point} */ ([side * (x && x + radius), rise(y && y + Math.sign(y) * radius)]),
      ),
    );
    const rooms = lanes.map(([x, y]) =>
      Math.min(
        1,
        ...others.map(([left, top]) => Math.max(Math.abs(left - x) / 54, Math.abs(top - y) / 30)),
      ),
    );
    const most = Math.max(...rooms);
    return { drift: lanes[rooms.indexOf(most)], crowded: most < 0.7 };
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
  place({ camera, units, time }) {
    const room = [camera.width, camera.height - camera.dock];
    for (const floater of this.#floaters) {
      const target = units.get(floater.target);
      if (target?.alive) floater.place = target.at;
      const { element, place, drift, born, ends } = floater;
      if (time >= ends) {
        this.#remove(floater);
        continue;
      }
      const age = Math.max(0, time - born);
      const [x, y] = camera.toScreen(place);
      const out = 1 - 0.25 * Math.exp(-14 * age);
      const [left, top] = [
        x + drift[0] * out,
        y + drift[1] * out + (drift[1] > 0 ? 8 : -8) * Math.min(age, 2),
      ].map((at, axis) => Math.max(EDGE[axis], Math.min(room[axis] - EDGE[axis], at)));
      const pop = 1 + 0.3 * Math.exp(-16 * age);
      element.style.transform = `translate(${left}px, ${top}px) translate(-50%, -50%) scale(${pop})`;
      element.style.opacity = String(Math.min(1, (ends - time) / FADE));
    }
  }
}

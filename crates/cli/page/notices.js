// What the page announces: the score, deaths, reloads and problems in the content.

import { byId, clock, make, named, refill, tinted, write } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Easel } from "./paint.js" */
/** @import { Frame, Net, News, Problem, Scene, Unit } from "./protocol.js" */

const KILLS_MAX = 5;
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 4000);
}

/** @param {?Problem} problem Null once it is mended. */
export function showProblem(problem) {
  Object.assign(byId("problems"), { hidden: !problem, open: true });
  write(byId("problem"), problem?.heading ?? "");
  write(byId("diagnostics"), problem?.details ?? "");
  if (problem) byId("toast").hidden = true;
}

/** @param {string} text Empty for none. */
export function showBanner(text) {
  write(byId("banner"), text);
}

/**
 * @param {Unit | undefined} me
 * @param {boolean} choosable Whether choosing a class brings the player back.
 */
export function fate(me, choosable) {
  if (!me || me.alive) return "";
  if (me.respawn !== null) return `You are down. Back in ${Math.ceil(me.respawn)}…`;
  return choosable ? "You are down. Press C to come back." : "You are down.";
}

/**
 * A warning once the server has been silent for longer than a few lost packets explain.
 * @param {?Net} net
 */
export function outage(net) {
  const seconds = Math.floor(net?.silence ?? 0);
  return seconds >= 1 ? `The server has not answered for ${seconds}\u00a0s.` : "";
}

/** Lists the deaths that the player has heard of, and shows the server's score. */
export class Score {
  /**
   * @param {News} news
   * @param {Omit<Easel, "pen">} sight
   * @param {Scene} scene
   */
  hear(news, { units, looks, me }, { classes }) {
    if (
      news.type === "reported" &&
      news.hit.target === me?.id &&
      !news.hit.heal &&
      news.hit.amount > 0
    ) {
      byId("hurt").animate({ opacity: [Math.min(1, 0.3 + news.hit.amount / 40), 0] }, 350);
    }
    if (news.type === "cleared") byId("kills").replaceChildren();
    if (news.type !== "died") return;
    const [unit, killer] = [units.get(news.unit), units.get(news.killer)];
    if (!unit) return;
    // A turret or a pet is no news.
    if (classes.length > 0 && !classes.some(({ kind }) => kind === unit.kind)) return;
    const name = (/** @type {Unit} */ who) =>
      tinted(
        named(who.name ?? (who === me ? "You" : looks.of("unit", who.kind).name)),
        looks.team(who.team),
      );
    if (killer && killer === me && unit !== me) {
      byId("triumph").replaceChildren(glyph("skull"), name(unit), "defeated");
      byId("triumph").animate(
        { opacity: [1, 1, 1, 0], scale: [1.3, 1, 1, 1], offset: [0, 0.1, 0.8, 1] },
        1800,
      );
    }
    const list = byId("kills");
    const entry = list.appendChild(
      make("li", "", killer ? name(killer) : "", glyph("skull"), name(unit)),
    );
    setTimeout(() => entry.remove(), 6000);
    if (list.childElementCount > KILLS_MAX) list.firstElementChild?.remove();
  }

  /**
   * @param {Frame} frame
   * @param {Easel} easel
   */
  show({ time, playback, net }, { looks }) {
    const { side } = looks;
    const kills = Object.entries(net?.score ?? {});
    const total = (/** @type {boolean} */ isOurs) =>
      kills.reduce(
        (sum, [team, count]) => sum + ((Number(team) === side) === isOurs ? count : 0),
        0,
      );
    const [ours, theirs] = [total(true), total(false)];
    const points = (/** @type {number} */ count, /** @type {number} */ team) =>
      tinted(make("b", "", String(count)), looks.team(team));
    refill(byId("score"), [ours, theirs, clock(time), side], () =>
      playback || side === null ? [] : [points(ours, side), clock(time), points(theirs, side + 1)],
    );
  }
}

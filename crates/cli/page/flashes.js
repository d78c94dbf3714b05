// Paints what lasts a moment: cues, the sparks of a hit and a death.
// A cue has no `meta`, so its values and a few well-known names decide the picture.

import { faded } from "./looks.js";
import { TURN, angle, at, glow, line, ring } from "./paint.js";

/** @import { Easel } from "./paint.js" */
/** @import { Cue, News, Point, Unit } from "./protocol.js" */
/** @typedef {(easel: Easel, progress: number) => void} Picture */
/** @typedef {{id: string, born: number, life: number, picture: Picture}} Flash */

const FLASHES_MAX = 300;
const COLOURS = new Map([
  ["blast", "#ff8a3d"],
  ["lightning", "#8fdcff"],
  ["swing", "#f2efe6"],
  ["tracer", "#ffe2a0"],
]);

export class Flashes {
  /** @type {Flash[]} */
  #flashes = [];

  /**
   * @param {News[]} news
   * @param {Omit<Easel, "pen">} sight
   */
  hear(news, sight) {
    const { units, looks, time } = sight;
    /** @type {(life: number, picture: Picture, id?: string) => void} */
    const add = (life, picture, id = "") =>
      void this.#flashes.push({ id, born: time, life, picture });
    /** @type {Map<?number, Unit>} Whom each caster's lightning has reached. */
    const chains = new Map();
    /** @type {Set<Unit>} One shower of sparks is enough for a unit. */
    const struck = new Set();
    for (const item of news) {
      if (item.type === "cue") {
        add(...pictureOf(item.cue, sight, chains), item.cue.id);
      } else if (item.type === "predicted" || item.type === "reported") {
        const target = units.get(item.hit.target);
        if (!target || struck.has(target) || item.hit.heal) continue;
        struck.add(target);
        add(0.2, sparks(target.at, looks.hit(item.hit), target.radius + 0.6));
      } else if (item.type === "died") {
        const unit = units.get(item.unit);
        if (unit) add(0.6, burst(unit.at, looks.team(unit.team), 2));
      } else if (item.type === "cancelled") {
        this.#flashes = this.#flashes.filter(({ id }) => id !== item.id);
      } else if (item.type === "cleared") {
        this.#flashes = [];
      }
    }
  }

  /** @param {Easel} easel */
  paint(easel) {
    const { pen, time } = easel;
    this.#flashes = this.#flashes
      .filter(({ born, life }) => time < born + life)
      .slice(-FLASHES_MAX);
    pen.save();
    pen.globalCompositeOperation = "lighter";
    for (const { born, life, picture } of this.#flashes) {
      const progress = Math.max(0, time - born) / life;
      pen.globalAlpha = 1 - progress * progress;
      picture(easel, progress);
    }
    pen.restore();
  }
}

/**
 * @param {Cue} cue
 * @param {Omit<Easel, "pen">} sight
 * @param {Map<?number, Unit>} chains
 * @returns {[number, Picture]} How long it lasts, and what it looks like.
 */
function pictureOf(cue, { units, looks }, chains) {
  const [source, target] = [units.get(cue.source), units.get(cue.target)];
  const { radius, range = 2, degrees } = cue.values;
  const colour =
    COLOURS.get(cue.kind) ?? (source ? looks.of("unit", source.kind).colour : "#ffffff");
  if (degrees)
    return [0.25, sweep(source?.at ?? cue.at, angle(cue.direction), range, degrees, colour)];
  if (radius)
    return [0.5, (cue.kind === "blast" ? burst : pulse)(cue.at, colour, Math.abs(radius))];
  if (source && target && cue.kind === "lightning") {
    const from = chains.get(cue.source) ?? source;
    chains.set(cue.source, target);
    return [0.35, lightning(from, target, colour)];
  }
  const [x, z] = source?.at ?? cue.at;
  const ahead = (cue.at[0] - x) * cue.direction[0] + (cue.at[1] - z) * cue.direction[1];
  if (cue.kind === "blink") return [0.4, burst(cue.at, colour, 1.2)];
  // A gun may fire such a cue ten times a second, so it stays small.
  if (!source || ahead < 1) return [0.18, burst(cue.at, colour, 0.5)];
  return cue.kind === "beam"
    ? [0.3, ray(source, cue.at, colour, 5)]
    : [0.16, ray(source, cue.at, colour, 1.5)];
}

/** @type {(source: Unit, end: Point, colour: string, width: number) => Picture} */
const ray =
  (source, end, colour, width) =>
  ({ pen, camera, units }) => {
    const [x, z] = (units.get(source.id) ?? source).at;
    const heading = angle([end[0] - x, end[1] - z]);
    const muzzle = source.radius * 1.5;
    const start = camera.toScreen([x + Math.cos(heading) * muzzle, z + Math.sin(heading) * muzzle]);
    line(pen, [start, camera.toScreen(end)], faded(colour, 0.2), width * 3.5);
    line(pen, [start, camera.toScreen(end)], colour, width);
  };

/** @type {(first: Unit, second: Unit, colour: string) => Picture} */
const lightning = (first, second, colour) => {
  const stray = () => (Math.random() - 0.5) * 0.8;
  const kinks = [[0, 0], ...Array.from({ length: 8 }, () => [stray(), stray()]), [0, 0]];
  return ({ pen, camera, units }) => {
    const [from, to] = [first, second].map((unit) => (units.get(unit.id) ?? unit).at);
    const points = kinks.map((kink, index) => {
      const along = (/** @type {number} */ axis) =>
        from[axis] + ((to[axis] - from[axis]) * index) / (kinks.length - 1) + kink[axis];
      return camera.toScreen([along(0), along(1)]);
    });
    line(pen, points, faded(colour, 0.3), 9);
    line(pen, points, colour, 2.5);
  };
};

/** @type {(place: Point, heading: number, range: number, degrees: number, colour: string) => Picture} */
const sweep = (place, heading, range, degrees, colour) => (easel, progress) =>
  at(easel, place, () => {
    const [pen, radius] = [easel.pen, Math.abs(range) * easel.camera.scale];
    const from = heading - (degrees / 720) * TURN;
    const to = from + (degrees / 360) * TURN * Math.min(1, 0.4 + progress * 3);
    ring(pen, radius, colour, 3, from, to);
    pen.lineTo(0, 0);
    pen.fillStyle = faded(colour, 0.16);
    pen.fill();
  });

/** @type {(place: Point, colour: string, metres: number) => Picture} */
const pulse = (place, colour, metres) => (easel, progress) =>
  at(easel, place, () => {
    const radius = metres * easel.camera.scale * (1 - 0.6 * (1 - progress) ** 4);
    glow(easel.pen, radius, colour, 0, 0.14);
    ring(easel.pen, radius, faded(colour, 0.6), 2);
  });

/** @type {(place: Point, colour: string, metres: number) => Picture} */
const burst = (place, colour, metres) => {
  const parts = [pulse(place, colour, metres), sparks(place, colour, metres)];
  return (easel, progress) => {
    at(easel, place, () =>
      glow(easel.pen, metres * easel.camera.scale, colour, 0.7 * (1 - progress)),
    );
    for (const part of parts) part(easel, progress);
  };
};

/** @type {(place: Point, colour: string, metres: number) => Picture} */
const sparks = (place, colour, metres) => {
  const headings = Array.from({ length: 7 }, (_, index) => ((index + Math.random()) * TURN) / 7);
  return (easel, progress) =>
    at(easel, place, () => {
      const reach = metres * easel.camera.scale;
      const [inner, outer] = [reach * (0.45 + 0.55 * progress), reach * (0.7 + 0.3 * progress)];
      for (const heading of headings) {
        const [x, y] = [Math.cos(heading), Math.sin(heading)];
        line(
          easel.pen,
          [
            [x * inner, y * inner],
            [x * outer, y * outer],
          ],
          colour,
          Math.min(2, reach / 18),
        );
      }
    });
};

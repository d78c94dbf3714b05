// Paints objects. Shape and speed decide the picture, so any pack's objects look right.

import { FONT, drawGlyph } from "./glyphs.js";
import { faded } from "./looks.js";
import { angle, at, box, disc, glow, line, ring } from "./paint.js";

/** @import { Easel } from "./paint.js" */
/** @import { Look } from "./looks.js" */
/** @import { Point, Thing } from "./protocol.js" */

/** A trail shows this many seconds of flight. */
const TRAIL = 0.09;
/** A projectile of this radius or more is drawn as its icon, spinning. */
const BULKY = 0.5;

/**
 * Whether an object lies on the floor, under the units.
 * @param {Thing} thing
 */
export function isZone({ size, speed, radius }) {
  return !size && (speed === 0 || radius > 1);
}

export class Objects {
  /**
   * Where each object was first seen, so that no trail reaches back past its launch.
   * @type {Map<string, Point>}
   */
  #origins = new Map();

  /** @param {Thing[]} things */
  follow(things) {
    this.#origins = new Map(things.map(({ id, at }) => [id, this.#origins.get(id) ?? at]));
  }

  /**
   * @param {Easel} easel
   * @param {Thing} thing
   */
  paint(easel, thing) {
    const look = easel.looks.of("object", thing.kind);
    const [x, z] = this.#origins.get(thing.id) ?? thing.at;
    const flown = Math.hypot(thing.at[0] - x, thing.at[1] - z);
    at(easel, thing.at, () => {
      if (thing.size) paintBarrier(easel, thing, thing.size, look);
      else if (isZone(thing)) paintZone(easel, thing, look);
      else paintProjectile(easel, thing, look, Math.min(flown, thing.speed * TRAIL));
    });
    const { health } = thing;
    if (health !== null) at(easel, thing.at, () => paintHealth(easel.pen, health));
  }
}

/**
 * @param {Easel} easel
 * @param {Thing} thing
 * @param {Look} look
 */
function paintZone({ pen, camera, looks, time }, thing, look) {
  const radius = Math.max(5, thing.radius * camera.scale);
  glow(pen, radius, look.colour, 0.06, 0.26);
  ring(pen, radius, faded(look.colour, 0.8), 1.5);
  drawGlyph(pen, look, Math.min(radius, 44), faded(look.colour, 0.5));
  pen.rotate(time * 0.4);
  pen.setLineDash([8, 12]);
  ring(pen, radius + 4, faded(looks.team(thing.team), 0.6), 2);
}

/**
 * @param {Easel} easel
 * @param {Thing} thing
 * @param {Point} size
 * @param {Look} look
 */
function paintBarrier({ pen, camera, looks }, thing, size, look) {
  const [across, along] = size.map((side) => side * camera.scale);
  pen.rotate(angle(thing.heading));
  box(
    pen,
    [-along / 2 - 6, -across / 2 - 6, along + 12, across + 12],
    faded(looks.team(thing.team), 0.2),
    9,
  );
  box(pen, [-along / 2, -across / 2, along, across], faded(look.colour, 0.4), 4);
  pen.strokeStyle = look.colour;
  pen.lineWidth = 2;
  pen.stroke();
}

/**
 * @param {Easel} easel
 * @param {Thing} thing
 * @param {Look} look
 * @param {number} trail In metres.
 */
function paintProjectile({ pen, camera, time }, thing, look, trail) {
  const { colour } = look;
  const radius = Math.max(3, thing.radius * camera.scale);
  if (thing.radius >= BULKY && look.icon) {
    glow(pen, radius * 1.4, colour, 0.35);
    pen.rotate(time * 14);
    return drawGlyph(pen, look, radius * 1.6, colour);
  }
  const tail = -trail * camera.scale;
  const streak = pen.createLinearGradient(0, 0, tail, 0);
  streak.addColorStop(0, faded(colour, 0.7));
  streak.addColorStop(1, faded(colour, 0));
  pen.rotate(angle(thing.heading));
  pen.globalCompositeOperation = "lighter";
  line(
    pen,
    [
      [0, 0],
      [tail, 0],
    ],
    streak,
    radius * 1.1,
  );
  glow(pen, radius * 2.6, colour, 0.55);
  pen.globalCompositeOperation = "source-over";
  disc(pen, radius * 0.75, colour);
  disc(pen, radius * 0.4, "#ffffffd0");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} health
 */
function paintHealth(pen, health) {
  const text = String(Math.ceil(health));
  pen.font = `700 10px ${FONT}`;
  const width = pen.measureText(text).width + 8;
  box(pen, [-width / 2, -24, width, 13], "#05070ce0", 4);
  pen.fillStyle = "#fff";
  pen.fillText(text, 0, -17);
}

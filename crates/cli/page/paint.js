// Strokes that the arena's painters share. All of them measure in pixels.

import { faded } from "./looks.js";

/** @import { Camera } from "./camera.js" */
/** @import { Looks } from "./looks.js" */
/** @import { Point, Unit } from "./protocol.js" */

/**
 * @typedef {object} Easel What a painter is given for one picture.
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {Looks} looks
 * @property {Map<number | null, Unit>} units
 * @property {Unit | undefined} me
 * @property {number} time The match's clock, so that a pause stops every animation.
 */

export const TURN = 2 * Math.PI;

/**
 * Runs `draw` with the origin at a place in the world, and undoes whatever it sets.
 * @param {Easel} easel
 * @param {Point} place
 * @param {() => void} draw
 */
export function at({ pen, camera }, place, draw) {
  pen.save();
  pen.translate(...camera.toScreen(place));
  draw();
  pen.restore();
}

/** @param {Point} direction */
export function angle([x, z]) {
  return Math.atan2(z, x);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} radius
 * @param {string | CanvasGradient} fill
 */
export function disc(pen, radius, fill) {
  pen.beginPath();
  pen.arc(0, 0, radius, 0, TURN);
  pen.fillStyle = fill;
  pen.fill();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} radius
 * @param {string} colour
 * @param {number} width
 */
export function ring(pen, radius, colour, width, from = 0, to = TURN) {
  pen.beginPath();
  pen.arc(0, 0, radius, from, to);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * A disc whose opacity runs from its centre to its edge.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} radius
 * @param {string} colour
 * @param {number} centre
 */
export function glow(pen, radius, colour, centre, edge = 0) {
  const fill = pen.createRadialGradient(0, 0, 0, 0, 0, radius);
  fill.addColorStop(0, faded(colour, centre));
  fill.addColorStop(1, faded(colour, edge));
  disc(pen, radius, fill);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point[]} points
 * @param {string | CanvasGradient} colour
 * @param {number} width
 */
export function line(pen, points, colour, width) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number, number, number]} rectangle Left, top, width and height.
 * @param {string} fill
 */
export function box(pen, rectangle, fill, corner = 2) {
  pen.beginPath();
  pen.roundRect(...rectangle, corner);
  pen.fillStyle = fill;
  pen.fill();
}

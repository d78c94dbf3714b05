// Paints what never moves: the floor and the walls.

import { box, line } from "./paint.js";

/** @import { Easel } from "./paint.js" */
/** @import { Point, Scene } from "./protocol.js" */

const TILE = 2;

/**
 * @param {Easel} easel
 * @param {Point} min
 * @param {Point} max
 * @returns {[number, number, number, number]}
 */
function rectangle({ camera }, min, max) {
  const [[left, top], [right, bottom]] = [camera.toScreen(min), camera.toScreen(max)];
  return [left, top, right - left, bottom - top];
}

/**
 * @param {Easel} easel
 * @param {Scene} scene
 */
export function paintFloor(easel, { size }) {
  const { pen, camera } = easel;
  const [x, z] = size ?? [0, 0];
  const floor = size
    ? rectangle(easel, [-x / 2, -z / 2], [x / 2, z / 2])
    : rectangle(
        easel,
        camera.toWorld([-20, -20]),
        camera.toWorld([camera.width + 20, camera.height + 20]),
      );
  const [left, top, width, height] = floor;
  pen.fillStyle = "#0a0d14";
  pen.fillRect(0, 0, camera.width, camera.height);
  box(pen, [left - 9, top - 9, width + 18, height + 18], "#39465f", 10);
  box(pen, [left - 7, top - 7, width + 14, height + 14], "#273145", 8);
  pen.fillStyle = "#171e2c";
  pen.fillRect(...floor);
  pen.save();
  pen.beginPath();
  pen.rect(...floor);
  pen.clip();
  paintTiles(easel);
  paintMarkings(easel);
  pen.restore();
}

/** @param {Easel} easel */
function paintTiles({ pen, camera }) {
  const side = TILE * camera.scale;
  if (side < 16) return;
  const [first, last] = [camera.toWorld([0, 0]), camera.toWorld([camera.width, camera.height])];
  for (let column = Math.floor(first[0] / TILE); column * TILE < last[0]; column++) {
    for (let row = Math.floor(first[1] / TILE); row * TILE < last[1]; row++) {
      const [left, top] = camera.toScreen([column * TILE, row * TILE]);
      const wear = Math.abs(Math.sin(column * 12.99 + row * 78.23) * 437.5) % 1;
      pen.fillStyle = ["#1b2333", "#1c2536", "#1e2739"][Math.floor(wear * 3)];
      pen.fillRect(left + 1, top + 1, side - 2, side - 2);
    }
  }
}

/** @param {Easel} easel */
function paintMarkings({ pen, camera }) {
  const [x, y] = camera.toScreen([0, 0]);
  line(
    pen,
    [
      [x, 0],
      [x, camera.height],
    ],
    "#ffffff0a",
    3,
  );
  for (const metres of [1, 3, 8]) {
    pen.beginPath();
    pen.arc(x, y, metres * camera.scale, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/**
 * Paints each layer for all walls before the next, so that walls which touch look like one.
 * @param {Easel} easel
 * @param {Scene} scene
 */
export function paintWalls(easel, { walls }) {
  const { pen, camera } = easel;
  const depth = Math.min(9, camera.scale * 0.22);
  const shown = walls
    .map(({ min, max }) => rectangle(easel, min, max))
    .filter(
      ([x, y, w, h]) => x < camera.width && y < camera.height + 9 && x + w > -9 && y + h > -9,
    );
  /** @type {[string, number, number, number][]} */
  const layers = [
    ["#05070c66", depth, depth, 0],
    ["#303a52", 0, 0, 0],
    ["#66769a", 0, -depth, 1.5],
    ["#46536f", 0, -depth, 0],
  ];
  for (const [fill, right, down, rim] of layers) {
    pen.beginPath();
    for (const [x, y, w, h] of shown)
      pen.rect(x + right - rim, y + down - rim, w + 2 * rim, h + 2 * rim);
    pen.fillStyle = fill;
    pen.fill();
  }
}

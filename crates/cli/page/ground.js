// Paints what never moves: the floor, the walls and the level.

import { at, box, line } from "./paint.js";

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
  pen.fillStyle = "#161d2b";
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
      pen.fillStyle = ["#1f293c", "#212c40", "#243045"][Math.floor(wear * 3)];
      pen.fillRect(left + 1, top + 1, side - 2, side - 2);
      pen.fillStyle = "#2a374f";
      pen.fillRect(left + 1, top + 1, side - 2, 1.5);
      if (wear < 0.07) paintGrate(pen, [left + side / 2, top + side / 2], side / 2);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} middle
 * @param {number} side
 */
function paintGrate(pen, [x, y], side) {
  pen.fillStyle = "#192131";
  for (let slot = 0; slot < 4; slot++) {
    pen.fillRect(x - side / 2, y + (side * (slot - 1.75)) / 4, side, side / 8);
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
    "#8fb4ff14",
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
  const depth = Math.min(12, camera.scale * 0.26);
  const shown = walls
    .map(({ min, max }) => rectangle(easel, min, max))
    .filter(
      ([x, y, w, h]) => x < camera.width && y < camera.height + 14 && x + w > -14 && y + h > -14,
    );
  /** @type {[string, number, number, number][]} */
  const layers = [
    ["#05070c30", depth * 0.7, depth * 0.7, depth * 0.6],
    ["#05070c55", depth * 0.5, depth * 0.5, 1],
    ["#2b354d", 0, 0, 1.5],
    ["#8496bf", 0, -depth, 1.5],
    ["#566689", 0, -depth, 0],
  ];
  for (const [fill, right, down, rim] of layers) {
    pen.beginPath();
    for (const [x, y, w, h] of shown)
      pen.rect(x + right - rim, y + down - rim, w + 2 * rim, h + 2 * rim);
    pen.fillStyle = fill;
    pen.fill();
  }
}

/** @type {WeakMap<Scene, Path2D>} */
const outlines = new WeakMap();

/**
 * Strokes the level's lines with a pen that measures in metres.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {string} colour
 * @param {number} width In metres.
 */
export function strokeLevel(pen, scene, colour, width) {
  let path = outlines.get(scene);
  if (!path) {
    outlines.set(scene, (path = new Path2D()));
    for (const [from, to] of scene.level) {
      path.moveTo(...from);
      path.lineTo(...to);
    }
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke(path);
}

/**
 * @param {Easel} easel
 * @param {Scene} scene
 */
export function paintLevel(easel, scene) {
  const { pen, camera } = easel;
  at(easel, [0, 0], () => {
    pen.scale(camera.scale, camera.scale);
    strokeLevel(pen, scene, "#8496bf", 3 / camera.scale);
  });
}

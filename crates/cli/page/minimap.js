// A small plan of the whole arena, for when the screen shows only part of it.

import { penFor } from "./camera.js";
import { byId } from "./dom.js";
import { strokeLevel } from "./ground.js";
import { OWN } from "./looks.js";
import { box } from "./paint.js";

/** @import { Easel } from "./paint.js" */
/** @import { Point, Scene } from "./protocol.js" */

const SIDE = 140;
const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));

/**
 * @param {Easel} easel
 * @param {Scene} scene
 */
export function paintMinimap({ camera, looks, units, me }, scene) {
  const { size, walls } = scene;
  canvas.hidden =
    !size || (size[0] * camera.scale <= camera.width && size[1] * camera.scale <= camera.height);
  if (!size || canvas.hidden) return;
  const scale = SIDE / Math.max(...size);
  const [width, height] = size.map((side) => Math.ceil(side * scale));
  const pen = penFor(canvas, width, height);
  canvas.style.width = `${width}px`;
  /** @type {(min: Point, max: Point, fill: string) => void} */
  const fill = ([left, top], [right, bottom], colour) =>
    box(
      pen,
      [left * scale, top * scale, (right - left) * scale, (bottom - top) * scale],
      colour,
      0,
    );
  box(pen, [0, 0, width, height], "#0d111b", 0);
  pen.translate(width / 2, height / 2);
  fill(camera.toWorld([0, 0]), camera.toWorld([camera.width, camera.height]), "#1a2233");
  for (const { min, max } of walls) fill(min, max, "#46536f");
  pen.save();
  pen.scale(scale, scale);
  strokeLevel(pen, scene, "#46536f", 1 / scale);
  pen.restore();
  for (const unit of units.values()) {
    const [x, y] = unit.at.map((metres) => metres * scale - 2.5);
    if (unit.alive) box(pen, [x, y, 5, 5], unit === me ? OWN : looks.team(unit.team), 2.5);
  }
}

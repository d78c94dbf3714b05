// Paints one picture of the arena, back to front.

import { paintFloor, paintLevel, paintWalls } from "./ground.js";
import { paintMinimap } from "./minimap.js";
import { Objects, isZone } from "./objects.js";
import {
  enemiesOf,
  paintAim,
  paintBearing,
  paintBody,
  paintGhost,
  paintMark,
  paintPlate,
  paintTether,
} from "./units.js";
import { Wounds } from "./wounds.js";

/** @import { Flashes } from "./flashes.js" */
/** @import { Easel } from "./paint.js" */
/** @import { Frame, Point, Scene } from "./protocol.js" */

/** How many enemies off the screen get an arrow at its edge. */
const BEARINGS_MAX = 4;

const [objects, wounds] = [new Objects(), new Wounds()];

/**
 * @param {Easel} easel
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {{flashes: Flashes, ghosts: boolean, cursor: ?Point}} extras
 */
export function paintArena(easel, scene, frame, { flashes, ghosts, cursor }) {
  const { camera, me } = easel;
  const things = frame.objects.filter((thing) => camera.sees(thing.at, thing.radius + 5));
  const units = frame.units
    .filter((unit) => camera.sees(unit.at, unit.radius + 3))
    .sort((a, b) => Number(a.alive) - Number(b.alive) || Number(a === me) - Number(b === me));
  objects.follow(frame.objects);
  wounds.follow(frame.units, frame.time);

  paintFloor(easel, scene);
  for (const thing of things) if (isZone(thing)) objects.paint(easel, thing);
  paintWalls(easel, scene);
  paintLevel(easel, scene);
  if (cursor) paintAim(easel, cursor);
  flashes.paint(easel);
  if (ghosts) for (const unit of units) paintGhost(easel, unit);
  for (const unit of units) paintTether(easel, unit);
  for (const unit of units) paintBody(easel, unit, wounds.flash(unit));
  for (const { kind, target, left, refusal } of frame.own?.slots ?? []) {
    const unit = left === 0 && !refusal && easel.units.get(target);
    if (unit) paintMark(easel, unit, easel.looks.of("ability", kind).colour);
  }
  for (const thing of things) if (!isZone(thing)) objects.paint(easel, thing);

  for (const unit of units) paintPlate(easel, unit, wounds.trail(unit));
  for (const unit of unseenEnemies(easel)) paintBearing(easel, unit);
  paintMinimap(easel, scene);
}

/** @param {Easel} easel */
function unseenEnemies({ camera, units, me }) {
  if (!me?.alive) return [];
  return enemiesOf(me, units.values())
    .filter((unit) => !camera.sees(unit.at, 0))
    .slice(0, BEARINGS_MAX);
}

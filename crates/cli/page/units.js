// Paints units: their bodies, their ghosts and the plates over their heads.

import { shortened } from "./dom.js";
import { FONT, drawGlyph } from "./glyphs.js";
import { OWN, faded, shaded } from "./looks.js";
import { TURN, angle, at, box, disc, glow, line, ring } from "./paint.js";

/** @import { Easel } from "./paint.js" */
/** @import { Point, Unit } from "./protocol.js" */

const PLATE = 46;
/** With fewer pixels to a metre, a plate is only a small health bar. */
const DETAILED = 15;
/** Metres of height that are drawn. */
const LIFT_MAX = 4;
const BADGE = 15;
const BADGES_MAX = 5;

/**
 * In pixels.
 * @param {Pick<Easel, "camera">} easel
 * @param {Unit} unit
 */
export function radiusOf({ camera }, unit) {
  return Math.max(Math.min(7, camera.scale * 0.8), 2.5, unit.radius * camera.scale);
}

/**
 * A unit's living enemies, nearest first.
 * @param {Unit} me
 * @param {Iterable<Unit>} units
 */
export function enemiesOf(me, units) {
  const range = (/** @type {Point} */ [x, z]) => Math.hypot(x - me.at[0], z - me.at[1]);
  return [...units]
    .filter((unit) => unit.alive && unit.team !== me.team)
    .sort((a, b) => range(a.at) - range(b.at));
}

/**
 * A faint line from a summon to its owner.
 * @param {Easel} easel
 * @param {Unit} unit
 */
export function paintTether({ pen, camera, looks, units }, { at, alive, owner, team }) {
  const master = alive && units.get(owner);
  if (master)
    line(
      pen,
      [at, master.at].map((it) => camera.toScreen(it)),
      faded(looks.team(team), 0.2),
      2,
    );
}

/**
 * A dashed outline where the server has the unit, tied to where this client draws it.
 * @param {Easel} easel
 * @param {Unit} unit
 */
export function paintGhost(easel, unit) {
  const { pen, camera, looks, me } = easel;
  const { ghost } = unit;
  if (!ghost || !unit.alive) return;
  const colour = unit === me ? OWN : looks.team(unit.team);
  line(pen, [camera.toScreen(unit.at), camera.toScreen(ghost)], faded(colour, 0.25), 1);
  at(easel, ghost, () => {
    disc(pen, radiusOf(easel, unit), faded(colour, 0.08));
    pen.setLineDash([3, 5]);
    ring(pen, radiusOf(easel, unit), faded(colour, 0.65), 1.5);
  });
}

/**
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} flash From 0 to 1.
 */
export function paintBody(easel, unit, flash) {
  const { pen, looks, me } = easel;
  const [radius, team] = [radiusOf(easel, unit), looks.team(unit.team)];
  const rim = unit === me ? OWN : team;
  at(easel, unit.at, () => {
    if (!unit.alive) {
      disc(pen, radius, "#05070c50");
      drawGlyph(pen, { icon: "skull", name: "" }, radius * 1.2, faded(team, 0.5));
      return;
    }
    pen.globalAlpha = unit.hidden ? 0.4 : 1;
    pen.translate(0, radius * 0.3);
    glow(pen, radius * 1.6, "#000000", 0.9);
    pen.translate(0, -radius * 0.3);
    // A unit in the air leaves its shadow, and comes nearer to the eye.
    const lift = Math.min(Math.max(unit.height, 0), LIFT_MAX);
    pen.translate(0, -0.35 * lift * easel.camera.scale);
    pen.scale(1 + 0.1 * lift, 1 + 0.1 * lift);
    if (unit === me) glow(pen, radius * 2.6, OWN, 0.3);
    paintPointer(pen, radius, angle(unit.facing), rim);
    const skin = pen.createLinearGradient(0, -radius, 0, radius);
    skin.addColorStop(0, shaded(team, 0.72));
    skin.addColorStop(1, shaded(team, 0.3));
    disc(pen, radius, skin);
    ring(pen, radius - 1, rim, Math.min(unit === me ? 3.5 : 2, radius / 4));
    if (radius > 6) drawGlyph(pen, looks.of("unit", unit.kind), radius * 1.15, "#ffffff");
    if (flash > 0) disc(pen, radius, faded("#ffffff", 0.4 * flash));
    if (unit.shield > 0) {
      glow(pen, radius + 6, "#d8ecff", 0, 0.25);
      ring(pen, radius + 6, "#d8ecffb0", 1.5);
    }
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} radius
 * @param {number} facing
 * @param {string} colour
 */
function paintPointer(pen, radius, facing, colour) {
  pen.beginPath();
  pen.arc(0, 0, radius, facing - 0.42, facing + 0.42);
  pen.lineTo(Math.cos(facing) * radius * 1.5, Math.sin(facing) * radius * 1.5);
  pen.fillStyle = colour;
  pen.fill();
}

/**
 * An arrow at the edge of the screen, toward a unit beyond it.
 * @param {Easel} easel
 * @param {Unit} unit
 */
export function paintBearing({ pen, camera, looks }, unit) {
  const [x, y] = camera.toScreen(unit.at);
  const within = (/** @type {number} */ at, /** @type {number} */ side) =>
    Math.min(side - 14, Math.max(14, at));
  const [left, top] = [within(x, camera.width), within(y, camera.height - camera.dock)];
  pen.save();
  pen.translate(left, top);
  pen.rotate(angle([x - left, y - top]));
  /** @type {Point[]} */
  const chevron = [
    [-4, -8],
    [4, 0],
    [-4, 8],
  ];
  line(pen, chevron, "#05070c", 7);
  line(pen, chevron, looks.team(unit.team), 3.5);
  pen.restore();
}

/**
 * Health and effects above a unit, and its cast bar below.
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} trail Its health a moment ago.
 */
export function paintPlate(easel, unit, trail) {
  const radius = radiusOf(easel, unit);
  if (!unit.alive || radius < 6) return;
  at(easel, unit.at, () => {
    if (easel.camera.scale < DETAILED) {
      easel.pen.scale(0.45, 0.45);
      return paintHealth(easel, unit, -2.2 * radius - 14, trail);
    }
    paintHealth(easel, unit, -radius - 14, trail);
    paintCasts(easel, unit, radius + 10);
    paintName(easel, unit, radius + 13 + 10 * unit.casts.length);
    paintBadges(easel, unit, -radius - 24);
  });
}

/**
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} top
 * @param {number} trail
 */
function paintHealth({ pen, looks, me }, unit, top, trail) {
  const whole = Math.max(unit.maxHealth, unit.health + unit.shield, 1);
  const [health, shield] = [unit.health, unit.shield].map((part) => (PLATE * part) / whole);
  box(pen, [-PLATE / 2 - 1.5, top - 1.5, PLATE + 3, 9], "#05070ce0", 3);
  box(pen, [-PLATE / 2, top, PLATE * Math.min(1, trail / whole), 6], "#ffe9b8");
  box(pen, [-PLATE / 2, top, health, 6], unit === me ? "#62dd9b" : looks.team(unit.team));
  if (shield > 0) box(pen, [health - PLATE / 2, top, shield, 6], "#eaf4ff");
}

/**
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} top
 */
function paintCasts({ pen, looks, me }, { id, casts }, top) {
  casts.forEach(({ kind, progress, channelling }, lane) => {
    const [row, filled] = [top + 8 * lane, channelling ? 1 - progress : progress];
    box(pen, [-PLATE / 2 - 1.5, row - 1.5, PLATE + 3, 7], "#05070ce0", 3);
    box(pen, [-PLATE / 2, row, PLATE * filled, 4], looks.of("ability", kind).colour);
  });
  if (id !== me?.id || casts.length === 0) return;
  const look = looks.of("ability", casts[0].kind);
  pen.fillStyle = look.colour;
  pen.font = `600 11px ${FONT}`;
  pen.fillText(shortened(look.name), 0, top + 6 + 8 * casts.length);
}

/**
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} middle
 */
function paintName({ pen }, { name }, middle) {
  pen.font = `11px ${FONT}`;
  pen.fillStyle = "#b9c2d4";
  pen.fillText(shortened(name ?? ""), 0, middle);
}

/**
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {number} middle
 */
function paintBadges({ pen, looks }, unit, middle) {
  const effects = unit.effects.slice(-BADGES_MAX);
  pen.translate((-(effects.length - 1) * (BADGE + 2)) / 2, middle);
  for (const { kind, stacks } of effects) {
    const look = looks.of("effect", kind);
    box(pen, [-BADGE / 2, -BADGE / 2, BADGE, BADGE], "#05070ce0", 4);
    drawGlyph(pen, look, BADGE - 4, look.colour);
    if (stacks > 1) {
      box(pen, [2, -13, 10, 11], "#05070c", 4);
      pen.font = `700 10px ${FONT}`;
      pen.fillStyle = "#fff";
      pen.fillText(String(stacks), 7, -7);
    }
    pen.translate(BADGE + 2, 0);
  }
}

/**
 * Brackets around the unit that an ability would be cast on.
 * @param {Easel} easel
 * @param {Unit} unit
 * @param {string} colour
 */
export function paintMark(easel, unit, colour) {
  at(easel, unit.at, () => {
    for (let corner = TURN / 8; corner < TURN; corner += TURN / 4) {
      ring(easel.pen, radiusOf(easel, unit) + 9, colour, 2, corner - 0.3, corner + 0.3);
    }
  });
}

/**
 * A dotted line from the player's unit to the cursor.
 * @param {Easel} easel
 * @param {Point} cursor In pixels.
 */
export function paintAim({ pen, camera, me }, cursor) {
  if (!me?.alive) return;
  pen.save();
  pen.setLineDash([1, 9]);
  line(pen, [camera.toScreen(me.at), cursor], "#ffffff45", 2);
  pen.restore();
}

// Joins the parts. For each picture the page sends its controls and is sent the world as of that
// moment, so it runs at the display's rate and holds no game state of its own.

import { paintArena } from "./arena.js";
import { Camera, penFor } from "./camera.js";
import { listClasses, offerClasses, withdrawClasses } from "./classes.js";
import { Controls } from "./controls.js";
import { byId, inputById } from "./dom.js";
import { Flashes } from "./flashes.js";
import { explainPress, showHud } from "./hud.js";
import { Looks } from "./looks.js";
import { Score, fate, outage, showBanner, showProblem, toast } from "./notices.js";
import { Numbers } from "./numbers.js";
import { Panel } from "./panel.js";
import { Transport } from "./playback.js";
import { connect } from "./protocol.js";
import { enemiesOf } from "./units.js";

/** @import { Easel } from "./paint.js" */
/** @import { Frame, Message, Scene, Unit } from "./protocol.js" */

/** Frames asked for and not yet received. More would only queue up behind a busy process. */
const AWAITED_MAX = 2;

/** @type {?{scene: Scene, looks: Looks}} */
let setting = null;
/** @type {?Frame} */
let frame = null;
/** @type {?number} The unit through whose eyes a recording is shown. */
let followed = null;
let awaited = 0;
let drawnAt = 0;
/** Why the page has stopped. */
let farewell = "";

const send = connect(receive, () =>
  stop("Foreshock has stopped. Start it again and reload this page."),
);
const canvas = /** @type {HTMLCanvasElement} */ (byId("arena"));
const camera = new Camera(byId("stage"), [byId("dock"), byId("playback")]);
const [flashes, numbers, score] = [new Flashes(), new Numbers(), new Score()];
const [panel, transport] = [new Panel(send), new Transport(send)];
const controls = new Controls(camera, useSlot, {
  KeyC: () => offerClasses(send),
  KeyG: () => inputById("ghosts").click(),
  KeyP: () => inputById("predict").click(),
  KeyJ: () => transport.skip(-5),
  KeyL: () => transport.skip(5),
  Space: () => (frame?.playback ? transport.toggle() : send({ type: "jump" })),
});
byId("class").addEventListener("click", () => offerClasses(send));
canvas.addEventListener("click", follow);
requestAnimationFrame(animate);

/** @param {string} reason */
function stop(reason) {
  farewell ||= reason;
  withdrawClasses();
  showProblem(null);
  showBanner(farewell);
}

/**
 * @param {number} slot
 * @param {boolean} down
 */
function useSlot(slot, down) {
  if (down && setting) explainPress(setting.looks, frame?.own?.slots[slot]);
  steer([]);
  send({ type: down ? "press" : "release", slot });
}

/**
 * Follows the unit under a click on a recording, or none.
 * @param {MouseEvent} event
 */
function follow({ clientX, clientY }) {
  if (!frame?.playback) return;
  const gap = (/** @type {Unit} */ unit) => {
    const [x, y] = camera.toScreen(unit.at);
    return Math.hypot(x - clientX, y - clientY) - unit.radius * camera.scale;
  };
  const near = frame.units.filter((unit) => gap(unit) < 16).sort((a, b) => gap(a) - gap(b));
  followed = near[0]?.id ?? null;
}

/** @param {number[]} held Slots to press again, if a reload has let go of them. */
function steer(held) {
  const pointed = controls.cursor && camera.toWorld(controls.cursor);
  const cursor = (controls.isOnBar && nearestEnemy()?.at) || pointed;
  send({ type: "steer", movement: controls.movement, cursor, crouch: controls.crouch, held });
}

function nearestEnemy() {
  const me = frame?.units.find(({ id }) => id === frame?.own?.id);
  return me && enemiesOf(me, frame?.units ?? [])[0];
}

/** @param {Message} message */
function receive(message) {
  switch (message.type) {
    case "scene":
      return setScene(message);
    case "frame":
      return setFrame(message);
    case "notice":
      return toast(message.text);
    case "problem":
      return showProblem(message.problem);
    case "replaced":
      return stop("The arena is open in another tab. Reload this one to take it back.");
  }
}

/** @param {Scene} scene */
function setScene(scene) {
  const [looks, first] = [new Looks(scene), !setting];
  looks.side = setting?.looks.side ?? null;
  setting = { scene, looks };
  panel.describe(scene, looks);
  listClasses(scene, looks, send);
  if (first && scene.classes.length > 1) offerClasses(send);
}

/** @param {Frame} next */
function setFrame(next) {
  awaited -= 1;
  // While a client joins it has no view, and the last one stays up.
  frame = next.status && frame ? { ...next, units: frame.units, own: frame.own } : next;
  if (!setting) return showBanner(next.status ?? "");
  const sight = sightOf(frame, setting.looks);
  if (sight.me && frame.own) setting.looks.side = sight.me.team;
  flashes.hear(next.news, sight);
  for (const news of next.news) {
    numbers.hear(news, sight);
    score.hear(news, sight, setting.scene);
    transport.hear(news);
  }
}

/**
 * @param {Frame} shown
 * @param {Looks} looks
 * @returns {Omit<Easel, "pen">}
 */
function sightOf(shown, looks) {
  /** @type {Easel["units"]} */
  const units = new Map(shown.units.map((unit) => [unit.id, unit]));
  return { camera, looks, units, me: units.get(shown.own?.id ?? followed), time: shown.time };
}

/** @param {number} now In milliseconds. */
function animate(now) {
  if (farewell) return;
  requestAnimationFrame(animate);
  steer(controls.held);
  if (awaited < AWAITED_MAX && send({ type: "frame" })) awaited += 1;
  if (setting && frame)
    draw(setting.scene, setting.looks, frame, Math.min(0.1, (now - drawnAt) / 1000));
  drawnAt = now;
}

/**
 * @param {Scene} scene
 * @param {Looks} looks
 * @param {Frame} shown
 * @param {number} elapsed
 */
function draw(scene, looks, shown, elapsed) {
  const easel = { ...sightOf(shown, looks), pen: penFor(canvas, camera.width, camera.height) };
  const [{ me }, choosable] = [easel, scene.classes.length > 0];
  const cursor = shown.own && controls.cursor;
  camera.update(scene, me, { movement: controls.movement, cursor }, elapsed);
  paintArena(easel, scene, shown, {
    flashes,
    ghosts: inputById("ghosts").checked,
    cursor: controls.isOnBar ? null : cursor,
  });
  numbers.place(easel);
  byId("hud").hidden = !me || !shown.own;
  canvas.classList.toggle("down", me?.alive === false);
  if (me && shown.own) showHud(looks, me, shown.own, controls, choosable);
  showBanner(shown.status ?? (outage(shown.net) || (shown.own ? fate(me, choosable) : "")));
  score.show(shown, easel);
  panel.show(shown);
  transport.show(shown);
}

// The keyboard and the mouse. Keys go by their place, so other layouts get the same hand position.

import { byId } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Point } from "./protocol.js" */

/** What each slot's button is called. The digits work for the first nine as well. */
export const SLOT_LABELS = ["LMB", "RMB", "Q", "E", "R", "F", "7", "8", "9"];

const SLOTS = new Map([
  ...["Mouse0", "Mouse2", "KeyQ", "KeyE", "KeyR", "KeyF"].map(numbered),
  ...SLOT_LABELS.map((_, slot) => numbered(`Digit${slot + 1}`, slot)),
]);

/** @type {(code: string, slot: number) => [string, number]} */
function numbered(code, slot) {
  return [code, slot];
}

export class Controls {
  /** @type {?Point} In pixels. */
  cursor = null;
  /** @type {Set<string>} */
  #down = new Set();
  #button;

  /**
   * @param {Camera} camera
   * @param {(slot: number, down: boolean) => void} button Told of each press and release.
   * @param {Record<string, (() => void) | undefined>} shortcuts By key code.
   */
  constructor(camera, button, shortcuts) {
    const arena = byId("arena");
    this.#button = button;
    addEventListener("keydown", (event) => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || belongsToPage(event))
        return;
      shortcuts[event.code]?.();
      this.#set(event.code, true);
    });
    addEventListener("keyup", (event) => this.#set(event.code, false));
    addEventListener("mousemove", (event) => (this.cursor = [event.clientX, event.clientY]));
    addEventListener("mouseup", (event) => this.#set(`Mouse${event.button}`, false));
    addEventListener("blur", () => this.#down.forEach((code) => this.#set(code, false)));
    arena.addEventListener("mousedown", (event) => this.#set(`Mouse${event.button}`, true));
    for (const element of [arena, byId("hud")]) {
      element.addEventListener("contextmenu", (event) => event.preventDefault());
    }
    arena.addEventListener("wheel", (event) => camera.zoom(1.1 ** -Math.sign(event.deltaY)), {
      passive: true,
    });
  }

  /** @returns {Point} */
  get movement() {
    const any = (/** @type {string[]} */ ...codes) =>
      Number(codes.some((code) => this.#down.has(code)));
    return [
      any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft"),
      any("KeyS", "ArrowDown") - any("KeyW", "ArrowUp"),
    ];
  }

  /** @param {number} slot */
  isHeld(slot) {
    return [...this.#down].some((code) => SLOTS.get(code) === slot);
  }

  /**
   * @param {string} code
   * @param {boolean} down
   */
  #set(code, down) {
    if (this.#down.has(code) === down) return;
    if (down) this.#down.add(code);
    else this.#down.delete(code);
    const slot = SLOTS.get(code);
    if (slot !== undefined && (down || !this.isHeld(slot))) this.#button(slot, down);
  }
}

/**
 * Whether a key is for the dialog or the focused control.
 * @param {KeyboardEvent} event
 */
function belongsToPage({ target, code }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog[open]")) return true;
  return code === "Space"
    ? target.matches("button, [type=checkbox]")
    : code.startsWith("Arrow") && target.matches("input");
}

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
  /** Whether the pointer is on the ability bar, where it cannot aim. */
  isOnBar = false;
  /** @type {Map<string, number | undefined>} Each key or button that is down, with its slot. */
  #down = new Map();
  /** Whether the focus was last moved by Tab. Only then may a focused control take the game's keys. */
  #tabbing = false;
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
      this.#tabbing ||= event.key === "Tab";
      if (event.ctrlKey || event.metaKey || event.altKey || belongsToPage(event, this.#tabbing))
        return;
      if (/^(Space|Arrow)/.test(event.code)) {
        event.preventDefault();
        if (!this.#tabbing && event.target instanceof HTMLElement) event.target.blur();
      }
      if (event.repeat) return;
      shortcuts[event.code]?.();
      this.#set(event.code, true);
    });
    addEventListener("keyup", (event) => this.#set(event.code, false));
    addEventListener("pointerdown", (event) => {
      this.#tabbing = false;
      const slot = slotOf(event);
      this.isOnBar = slot !== undefined;
      if (this.isOnBar && event.button === 0) this.#set("Bar", true, slot);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => this.#set("Bar", false));
    }
    byId("bar").addEventListener("click", (event) => {
      // A click with no pointer came from Enter or Space.
      if (event.detail === 0)
        [true, false].forEach((down) => this.#set("Bar", down, slotOf(event)));
    });
    addEventListener("mousemove", (event) => {
      this.isOnBar = slotOf(event) !== undefined;
      if (!this.isOnBar) this.cursor = [event.clientX, event.clientY];
    });
    addEventListener("mouseup", (event) => this.#set(`Mouse${event.button}`, false));
    addEventListener("blur", () => this.#down.forEach((_, code) => this.#set(code, false)));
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

  get crouch() {
    return this.#down.has("ShiftLeft");
  }

  /** The slots whose buttons are down. */
  get held() {
    return [...new Set(this.#down.values())].filter((slot) => slot !== undefined);
  }

  /**
   * @param {string} code
   * @param {boolean} down
   * @param {number} [slot]
   */
  #set(code, down, slot = this.#down.get(code) ?? SLOTS.get(code)) {
    if (this.#down.has(code) === down) return;
    if (down) this.#down.set(code, slot);
    else this.#down.delete(code);
    if (slot !== undefined && (down || !this.held.includes(slot))) this.#button(slot, down);
  }
}

/**
 * The slot of the ability button that an event is on.
 * @param {Event} event
 */
function slotOf({ target }) {
  const button = target instanceof Element ? target.closest("[data-slot]") : null;
  return button instanceof HTMLElement ? Number(button.dataset.slot) : undefined;
}

/**
 * Whether a key is for the dialog, or for a control that was reached with Tab.
 * @param {KeyboardEvent} event
 * @param {boolean} tabbing
 */
function belongsToPage({ target, code }, tabbing) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog[open]")) return true;
  if (!tabbing) return false;
  return code === "Space"
    ? target.matches("button, summary, [type=checkbox]")
    : code.startsWith("Arrow") && target.matches("input, pre, ol");
}

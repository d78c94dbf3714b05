// Remembers each unit's health, so that a loss flashes the unit and drains from its bar.

/** @import { Unit } from "./protocol.js" */

/**
 * @typedef {object} Wound
 * @property {number} health
 * @property {number} trail Health as the draining part of the bar shows it.
 * @property {number} struck When it last lost any.
 */

/** Seconds that a unit flashes, and that the lost part of its bar waits before it drains. */
const FLASH = 0.14;
const HOLD = 0.35;

export class Wounds {
  /** @type {Map<number, Wound>} */
  #wounds = new Map();
  #time = 0;

  /**
   * @param {Unit[]} units
   * @param {number} time
   */
  follow(units, time) {
    const elapsed = time - this.#time;
    // After a seek or a new match, a difference is no wound.
    if (elapsed < 0 || elapsed > 1) this.#wounds.clear();
    this.#time = time;
    this.#wounds = new Map(
      units.map(({ id, health, maxHealth }) => {
        const last = this.#wounds.get(id) ?? { health, trail: health, struck: -Infinity };
        const struck = health < last.health ? time : last.struck;
        const drained = time - struck > HOLD ? maxHealth * elapsed : 0;
        return [id, { health, struck, trail: Math.max(health, last.trail - drained) }];
      }),
    );
  }

  /**
   * @param {Unit} unit
   * @returns {number} From 1 as it is struck, down to 0.
   */
  flash({ id }) {
    return Math.max(0, 1 - (this.#time - (this.#wounds.get(id)?.struck ?? -Infinity)) / FLASH);
  }

  /** @param {Unit} unit */
  trail({ id, health }) {
    return this.#wounds.get(id)?.trail ?? health;
  }
}

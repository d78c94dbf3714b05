// Which part of the world is on the screen, and the canvas that it is drawn on.

/** @import { Point, Scene, Unit } from "./protocol.js" */

/** The metres from top to bottom of the screen while it follows a unit. */
const FOLLOWING = 20;
/** The view leans toward the cursor by this share of its distance from the middle. */
const LEAN = 0.25;
/** Pixels kept clear around the arena. */
const MARGIN = 28;

/**
 * Matches a canvas to the screen's density, and returns its pen, which measures in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penFor(canvas, width, height) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.lineCap = pen.lineJoin = "round";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  return pen;
}

export class Camera {
  width = 1;
  height = 1;
  /** Pixels to a metre. */
  scale = 30;
  /** @type {Point} */
  #centre = [0, 0];
  #zoom = 1;
  #placed = false;
  /** Pixels kept clear at the bottom. */
  dock = 0;

  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement[]} docks What may lie over its bottom edge.
   */
  constructor(stage, docks) {
    const observer = new ResizeObserver(() => {
      [this.width, this.height] = [stage.clientWidth, stage.clientHeight];
      this.dock = Math.max(...docks.map((dock) => dock.offsetHeight)) + 12;
    });
    for (const element of [stage, ...docks]) observer.observe(element);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.#zoom = Math.min(8, Math.max(0.25, this.#zoom * factor));
  }

  /**
   * Follows a unit. With none, it shows the whole arena and the movement keys pan.
   * @param {Scene} scene
   * @param {Unit | undefined} unit
   * @param {{movement: Point, cursor: ?Point}} controls
   * @param {number} elapsed
   */
  update({ size }, unit, { movement, cursor }, elapsed) {
    const room = [this.width - 2 * MARGIN, this.height - 2 * MARGIN - this.dock].map((it) =>
      Math.max(it, 1),
    );
    const whole = Math.min(room[0] / (size?.[0] ?? 60), room[1] / (size?.[1] ?? 40), 60);
    this.scale =
      Math.max(whole, unit ? Math.min(this.width, this.height) / FOLLOWING : 0) * this.#zoom;
    const ease = this.#placed ? 1 - Math.exp(-9 * elapsed) : 1;
    this.#placed ||= Boolean(unit);
    for (const axis of [0, 1]) {
      const slack = size ? Math.max(0, size[axis] - room[axis] / this.scale) / 2 : Infinity;
      const within = (/** @type {number} */ at) => Math.min(slack, Math.max(-slack, at));
      const side = axis === 0 ? this.width : this.height;
      const lean = cursor ? (LEAN * (Math.min(cursor[axis], side) - side / 2)) / this.scale : 0;
      const now = this.#centre[axis];
      this.#centre[axis] = unit
        ? now + (within(unit.at[axis] + lean) - now) * ease
        : within(now + (movement[axis] * elapsed * 700) / this.scale);
    }
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toScreen([x, z]) {
    return [
      (x - this.#centre[0]) * this.scale + this.width / 2,
      (z - this.#centre[1]) * this.scale + (this.height - this.dock) / 2,
    ];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toWorld([x, y]) {
    const [left, top] = this.toScreen([0, 0]);
    return [(x - left) / this.scale, (y - top) / this.scale];
  }

  /**
   * Whether anything within `reach` metres of a point is on the screen.
   * @param {Point} point
   * @param {number} reach
   */
  sees(point, reach) {
    const [[x, y], pad] = [this.toScreen(point), reach * this.scale];
    return x > -pad && y > -pad && x < this.width + pad && y < this.height + pad;
  }
}

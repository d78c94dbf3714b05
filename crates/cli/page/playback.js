// The controls of a recording: pause, seek and speed, and its combat log.

import { byId, choices, clock, inputById, make, refill, write } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Frame, News, Send } from "./protocol.js" */

/** @type {[string, number][]} */
const SPEEDS = [
  ["¼×", 0.25],
  ["½×", 0.5],
  ["1×", 1],
  ["2×", 2],
  ["4×", 4],
];

const LOG_LINES_MAX = 100;

export class Transport {
  #send;
  #markSpeed;
  /** @type {?Frame} */
  #frame = null;

  /** @param {Send} send */
  constructor(send) {
    const seek = inputById("seek");
    this.#send = send;
    this.#markSpeed = choices(byId("speeds"), SPEEDS, (factor) => send({ type: "speed", factor }));
    byId("pause").addEventListener("click", () => this.toggle());
    seek.addEventListener("input", () => send({ type: "seek", time: seek.valueAsNumber }));
  }

  toggle() {
    if (this.#frame?.playback) this.#send({ type: "pause", on: !this.#frame.playback.paused });
  }

  /** @param {number} seconds */
  skip(seconds) {
    if (this.#frame?.playback)
      this.#send({ type: "seek", time: Math.max(0, this.#frame.time + seconds) });
  }

  /** @param {News} news */
  hear(news) {
    const log = byId("log");
    if (news.type === "cleared") log.replaceChildren();
    if (news.type === "logged") log.prepend(make("li", "", news.text));
    log.children.item(LOG_LINES_MAX)?.remove();
  }

  /** @param {Frame} frame */
  show(frame) {
    const { time, playback } = (this.#frame = frame);
    byId("playback").hidden = byId("journal").hidden = !playback;
    if (!playback) return;
    const [seek, button] = [inputById("seek"), byId("pause")];
    seek.max = String(playback.length);
    if (!seek.matches(":active")) seek.valueAsNumber = time;
    button.ariaLabel = playback.paused ? "Play" : "Pause";
    refill(button, playback.paused, () => [glyph(playback.paused ? "play" : "pause")]);
    write(byId("position"), `${clock(time)} / ${clock(playback.length)}`);
    this.#markSpeed((factor) => factor === playback.speed);
  }
}

// The column beside the arena: the connection's controls, and the legend with its running totals.

import { byId, choices, inputById, make, named, refill, spoken, tinted, write } from "./dom.js";
import { glyph } from "./glyphs.js";
import { HEALING } from "./looks.js";
import { outage } from "./notices.js";
import { dress } from "./numbers.js";

/** @import { Looks } from "./looks.js" */
/** @import { State } from "./numbers.js" */
/** @import { Frame, Link, Net, Scene, Send, Totals } from "./protocol.js" */

/** @type {[string, Link][]} */
const PRESETS = [
  ["Perfect", { rtt: 0, jitter: 0, loss: 0 }],
  ["Nearby", { rtt: 50, jitter: 5, loss: 0 }],
  ["Distant", { rtt: 150, jitter: 20, loss: 2 }],
  ["Dreadful", { rtt: 400, jitter: 60, loss: 10 }],
];

/** @type {[State, "pending" | Exclude<State, "predicted">, string][]} */
const LEGEND = [
  ["predicted", "pending", "awaiting the server"],
  ["confirmed", "confirmed", "the server agreed"],
  ["corrected", "corrected", "it landed differently"],
  ["rejected", "rejected", "it never landed"],
  ["reported", "reported", "not predicted"],
];

const DIALS = /** @type {const} */ (["rtt", "jitter", "loss"]);
const PLAYER_KEYS = [
  ["WASD", "move"],
  ["Mouse", "aim"],
  ["1–9", "cast"],
  ["Wheel", "zoom"],
];
const VIEWER_KEYS = [
  ["Space", "pause"],
  ["J", "back"],
  ["L", "forward"],
  ["Click", "follow a unit"],
  ["WASD", "pan"],
  ["Wheel", "zoom"],
];

/** @param {number} seconds */
const roughly = (seconds) =>
  seconds < 0.01 ? "under 10\u00a0ms" : `${Math.round(seconds * 100) * 10}\u00a0ms`;

export class Panel {
  #markPreset;
  /** The last that the process said of the controls. They are set only when that changes. */
  #told = "";

  /** @param {Send} send */
  constructor(send) {
    const predict = inputById("predict");
    this.#markPreset = choices(byId("presets"), PRESETS, (link) => send({ type: "link", ...link }));
    byId("link").addEventListener("input", () => {
      const [rtt, jitter, loss] = DIALS.map((dial) => inputById(dial).valueAsNumber);
      send({ type: "link", rtt, jitter, loss });
    });
    predict.addEventListener("change", () => send({ type: "predict", on: predict.checked }));
    byId("reset").addEventListener("click", () => send({ type: "reset" }));
    for (const [state, total, meaning] of LEGEND) {
      const sample = dress(make("dt", "number"), state, "24", {
        was: state === "corrected" ? "18" : "",
      });
      const count = Object.assign(make("dd", "count"), { id: `count-${total}` });
      byId("legend").append(
        tinted(sample, "#f2efe6"),
        make("dd", "", spoken(state), make("small", "", meaning)),
        count,
      );
    }
  }

  /**
   * @param {Scene} scene
   * @param {Looks} looks
   */
  describe({ title, hint, meta }, looks) {
    write(byId("title"), title);
    write(byId("hint"), hint);
    const types = Object.keys(meta.damage).map((kind) => looks.of("damage", kind));
    types.push({ name: "Healing", text: "", colour: HEALING, icon: "heart" });
    byId("damage-types").replaceChildren(
      ...types.map((look) =>
        tinted(make("li", "", look.icon && glyph(look), named(look.name)), look.colour),
      ),
    );
  }

  /** @param {Frame} frame */
  show({ net, playback }) {
    const keys = playback ? VIEWER_KEYS : PLAYER_KEYS;
    refill(byId("keys"), keys, () =>
      keys.map(([key, use]) => make("span", "", make("kbd", "", key), ` ${use}`)),
    );
    for (const id of ["link", "switches", "totals"]) byId(id).hidden = !net;
    for (const id of ["dials", "ghosts-row"]) byId(id).hidden = !net?.link;
    if (!net) return;
    const measured = net.roundTrip === null ? "" : `${roughly(net.roundTrip)} measured`;
    write(byId("measured"), outage(net) ? "no answer" : measured);
    this.#showControls(net);
    showTotals(net.totals, net.predict);
    const [hits, touched] = net.dodging ?? [0, 0];
    byId("dodging").hidden = hits === 0;
    write(
      byId("dodging"),
      `${touched} of the ${hits} projectiles that hit you did so on your screen too.`,
    );
  }

  /** @param {Net} net */
  #showControls({ link, predict }) {
    const told = JSON.stringify([link, predict]);
    if (told === this.#told) return;
    this.#told = told;
    inputById("predict").checked = predict;
    if (!link) return;
    for (const dial of DIALS) {
      const slider = inputById(dial);
      slider.max = String(Math.max(Number(slider.max), link[dial]));
      if (!slider.matches(":active")) slider.valueAsNumber = link[dial];
      write(
        byId(`${dial}-value`),
        `${Number(link[dial].toFixed(1))}${dial === "loss" ? "%" : " ms"}`,
      );
    }
    this.#markPreset((preset) => DIALS.every((dial) => Math.abs(preset[dial] - link[dial]) < 0.01));
  }
}

/**
 * @param {Totals} totals
 * @param {boolean} predict
 */
function showTotals(totals, predict) {
  for (const [, total] of LEGEND) write(byId(`count-${total}`), String(totals[total]));
  const causes = Object.entries(totals.causes).sort((a, b) => b[1] - a[1]);
  refill(byId("causes"), causes, () =>
    causes.map(([cause, count]) => make("li", "", spoken(cause), make("b", "", String(count)))),
  );

  const settled = totals.confirmed + totals.corrected + totals.rejected;
  const right = `${Math.floor((100 * totals.confirmed) / settled)}%`;
  const lead = roughly(totals.lead ?? 0);
  refill(byId("verdict"), [predict, right, lead], () => {
    if (!predict) return ["Prediction is off, so everything you do waits for the server."];
    if (settled === 0) return ["Hit something. Its number will show before the server knows."];
    return [
      make("b", "", right),
      " were right, and showed ",
      make("b", "", lead),
      " before the server's report.",
    ];
  });
}

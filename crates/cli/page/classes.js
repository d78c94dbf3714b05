// The dialog in which the player chooses a class.

import { byId, make, tinted } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Looks } from "./looks.js" */
/** @import { Scene, Send } from "./protocol.js" */

/** Abilities listed on a card. */
const KIT_MAX = 6;

const dialog = /** @type {HTMLDialogElement} */ (byId("classes"));
const cards = byId("cards");

/**
 * @param {Scene} scene
 * @param {Looks} looks
 * @param {Send} send
 */
export function listClasses({ classes, class: current }, looks, send) {
  const makeRow = (/** @type {string} */ kind) => {
    const look = looks.of("ability", kind);
    return tinted(make("span", "", glyph(look), look.name), look.colour);
  };
  const makeCard = (/** @type {Scene["classes"][0]} */ { kind, abilities }) => {
    const look = looks.of("unit", kind);
    const card = make(
      "button",
      "",
      glyph(look),
      make("strong", "", look.name),
      make("span", "about", look.text),
      make("span", "kit", ...abilities.slice(0, KIT_MAX).map(makeRow)),
    );
    card.ariaLabel = look.name;
    card.autofocus = kind === current;
    card.ariaCurrent = String(kind === current);
    card.addEventListener("click", () => {
      send({ type: "class", name: kind });
      dialog.close();
    });
    return tinted(card, look.colour);
  };
  cards.replaceChildren(...classes.map(makeCard));
}

/**
 * Opens the dialog, and holds the match until it closes.
 * @param {Send} send
 */
export function offerClasses(send) {
  if (cards.childElementCount === 0 || dialog.open) return;
  dialog.showModal();
  send({ type: "pause", on: true });
  dialog.addEventListener("close", () => send({ type: "pause", on: false }), { once: true });
}

export function withdrawClasses() {
  dialog.close();
}

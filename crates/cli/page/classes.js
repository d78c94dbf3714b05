// The dialog in which the player chooses a class.

import { byId, make, tinted } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Looks } from "./looks.js" */
/** @import { Scene, Send } from "./protocol.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("classes"));
const cards = byId("cards");

/**
 * @param {Scene} scene
 * @param {Looks} looks
 * @param {Send} send
 */
export function listClasses({ classes }, looks, send) {
  const makeCard = (/** @type {string} */ name) => {
    const look = looks.of("unit", name);
    const card = make(
      "button",
      "",
      glyph(look),
      make("strong", "", look.name),
      make("span", "", look.text),
    );
    card.addEventListener("click", () => {
      send({ type: "class", name });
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

// The player's own dock: class, resources, effects and the ability bar.

import { SLOT_LABELS } from "./controls.js";
import { byId, make, named, refill, tinted, write } from "./dom.js";
import { glyph } from "./glyphs.js";

/** @import { Controls } from "./controls.js" */
/** @import { Looks } from "./looks.js" */
/** @import { Own, Slot, Unit } from "./protocol.js" */

/** @param {number} seconds */
const countdown = (seconds) => (seconds < 3 ? seconds.toFixed(1) : String(Math.ceil(seconds)));
/** @param {number} amount */
const short = (amount) => String(Number(amount.toFixed(2)));

/**
 * @param {Looks} looks
 * @param {Unit} me
 * @param {Own} own
 * @param {Controls} controls
 * @param {boolean} choosable Whether there are classes to choose from.
 */
export function showHud(looks, me, own, controls, choosable) {
  const look = looks.of("unit", me.kind);
  refill(tinted(byId("class"), look.colour), [look, choosable], () => [
    glyph(look),
    named(look.name),
    choosable ? make("kbd", "", "C") : "",
  ]);
  showPools(looks, own);
  showEffects(looks, me);

  const bar = byId("bar");
  const faces = own.slots.map((slot) => ({
    ...looks.of("ability", slot.kind),
    facts: factsOf(looks, slot),
  }));
  refill(bar, faces, () => faces.map(makeSlot));
  own.slots.forEach((slot, index) => {
    showSlot(
      /** @type {HTMLElement} */ (bar.children[index]),
      looks,
      slot,
      controls.held.includes(index),
    );
  });
}

/**
 * @param {Looks} looks
 * @param {Own} own
 */
function showPools(looks, own) {
  const pools = own.pools.map(({ kind, value, max }) => ({
    look: looks.of("resource", kind),
    value: kind === "health" ? Math.ceil(value) : Math.floor(value),
    max: Math.round(max),
  }));
  refill(byId("pools"), pools, () =>
    pools.map(({ look, value, max }) => {
      const pool = make("div", "pool", named(look.name), `${value} / ${max}`);
      pool.style.setProperty("--fill", `${(100 * value) / max}%`);
      return tinted(pool, look.colour);
    }),
  );
}

/**
 * @param {Looks} looks
 * @param {Unit} me
 */
function showEffects(looks, me) {
  const effects = me.effects.map(({ kind, stacks, left }) => ({
    look: looks.of("effect", kind),
    detail: (stacks > 1 ? ` ×${stacks}` : "") + (left === null ? "" : ` ${Math.ceil(left)} s`),
  }));
  refill(byId("effects"), effects, () =>
    effects.map(({ look, detail }) => {
      const chip = tinted(
        make("li", "", glyph(look), named(look.name), make("b", "", detail)),
        look.colour,
      );
      chip.title = look.text;
      return chip;
    }),
  );
}

/**
 * @param {Looks} looks
 * @param {Slot} slot
 */
function factsOf(looks, { costs, castTime, cooldown, reach }) {
  const facts = costs.map(
    ([kind, amount]) => `${short(amount)} ${looks.of("resource", kind).name}`,
  );
  if (castTime) facts.push(`${short(castTime)} s cast`);
  if (cooldown) facts.push(`${short(cooldown)} s cooldown`);
  if (reach) facts.push(`${short(reach)} m`);
  return facts.join(" · ");
}

/**
 * @param {import("./looks.js").Look & {facts: string}} face
 * @param {number} index
 */
function makeSlot(face, index) {
  const parts = ["wait", "cost", "charges"].map((part) => make("span", part));
  const key = index < SLOT_LABELS.length ? make("kbd", "", SLOT_LABELS[index]) : "";
  const tip = make(
    "div",
    "tip glass",
    make("strong", "", face.name),
    face.text,
    make("small", "", face.facts),
  );
  const button = make("button", "face", glyph(face), ...parts, key);
  button.ariaLabel = face.name;
  button.dataset.slot = String(index);
  return tinted(make("li", "slot", button, make("span", "name", face.name), tip), face.colour);
}

/**
 * @param {HTMLElement} element
 * @param {Looks} looks
 * @param {Slot} slot
 * @param {boolean} held
 */
function showSlot(element, looks, { left, cooldown, costs, charges, maxCharges, refusal }, held) {
  const [wait, cost, count] = element.querySelectorAll(".face > span");
  const [price] = costs;
  element.classList.toggle("refused", refusal !== null || left > 0.5);
  element.classList.toggle("held", held);
  element.style.setProperty("--done", `${left > 0 ? 1 - left / Math.max(cooldown, left) : 1}turn`);
  if (price) element.style.setProperty("--cost", looks.of("resource", price[0]).colour);
  write(wait, left > 0 && Math.max(cooldown, left) >= 1 ? countdown(left) : "");
  write(cost, price ? short(price[1]) : "");
  write(count, maxCharges > 1 ? `×${charges}` : "");
}

/**
 * Says why a press will not work, if it will not.
 * @param {Looks} looks
 * @param {Slot | undefined} slot
 */
export function explainPress(looks, slot) {
  if (!slot?.refusal) return;
  const line = byId("refusal");
  write(line, `${looks.of("ability", slot.kind).name}: ${slot.refusal}`);
  line.animate({ opacity: [1, 1, 1, 0] }, 2000);
}

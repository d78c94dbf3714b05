// Builds elements. Text only ever goes in as text nodes, so a pack's names cannot become markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * A name from the pack. It is cut short where it does not fit, and shows whole under the pointer.
 * @param {string} name
 */
export function named(name) {
  return Object.assign(make("span", "name", name), { title: name });
}

/**
 * Gives an element the colour that the style sheets know as `--colour`.
 * @param {HTMLElement} element
 * @param {string} colour
 */
export function tinted(element, colour) {
  element.style.setProperty("--colour", colour);
  return element;
}

/**
 * Sets text, sparing the layout when it is the same.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const built = new WeakMap();

/**
 * Rebuilds an element's children when the data behind them has changed.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => (Node | string)[]} build
 */
export function refill(element, data, build) {
  const key = JSON.stringify(data);
  if (built.get(element) === key) return;
  built.set(element, key);
  element.replaceChildren(...build());
}

/**
 * Fills a group with buttons of which one may be chosen.
 * @template T
 * @param {HTMLElement} group
 * @param {[string, T][]} options
 * @param {(value: T) => void} choose
 * @returns {(isChosen: (value: T) => boolean) => void} Marks the chosen one.
 */
export function choices(group, options, choose) {
  for (const [label, value] of options) {
    group.appendChild(make("button", "", label)).addEventListener("click", () => choose(value));
  }
  return (isChosen) =>
    options.forEach(([, value], index) => {
      group.children[index].ariaPressed = String(isChosen(value));
    });
}

/** @param {number} seconds */
export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/**
 * A name as a person would write it: `target_died` gives "Target died".
 * @param {string} name
 */
export function spoken(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

const LETTERS_MAX = 18;

/**
 * A name cut short, for where no style sheet can do that.
 * @param {string} name
 */
export function shortened(name) {
  const letters = [...name];
  return letters.length > LETTERS_MAX ? `${letters.slice(0, LETTERS_MAX - 1).join("")}…` : name;
}

// Line drawings on a 24 by 24 grid, for the words that `meta.icon` may hold and for the page itself.

/** @typedef {{icon: string, name: string}} Marked Something with a glyph, or else with initials. */

const DRAWINGS = new Map([
  ["bolt", "M14 2 5 13.5h6L10 22l9-11.5h-6z"],
  [
    "bomb",
    "M17 14.5a7 7 0 1 1-14 0 7 7 0 0 1 14 0zM14.5 9l3-3M20 2v1.5M22.5 5.5H21M20.5 9l-.8-.8M6.5 14a3.5 3.5 0 0 1 3-3",
  ],
  ["boot", "M7 3h7v8l5.5 3c1.5.8 2 2 2 3.5V20H6v-6l1-4zM6 16.5h6M11 7h3M1.5 8H4M1 12h2"],
  ["bow", "M5 3c10 0 16 6 16 16M5 3l2 14 14 2M4 20 20 4M15.5 4H20v4.5"],
  [
    "eye",
    "M2 12c2.5-4.5 6-7 10-7s7.5 2.5 10 7c-2.5 4.5-6 7-10 7s-7.5-2.5-10-7zM15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0z",
  ],
  [
    "flame",
    "M12 2c1 4.5 7 7 7 13a7 7 0 0 1-14 0c0-2.5 1-4.5 3-6 .2 1.6.8 2.6 1.8 3C9.5 8.5 10 5 12 2zM12 21.5c-3-1.5-2.5-4 .5-6.5 2.5 2.5 2.5 5-.5 6.5",
  ],
  ["gun", "M3 6.5h19V11h-9l-1 3.5H9.5L8.5 19H3l2-8H3zM19.5 4.5v2M6 4.5v2"],
  ["heart", "M12 20.5C6 16 3 12.8 3 8.8 3 4 9.5 2.2 12 7c2.5-4.8 9-3 9 1.8 0 4-3 7.2-9 11.7z"],
  ["hook", "M18.5 4.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM16 7v9a5.5 5.5 0 0 1-11 0v-5l4 4"],
  [
    "orb",
    "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0zM12 7.5c.6 2.8 1.7 3.9 4.5 4.5-2.8.6-3.9 1.7-4.5 4.5-.6-2.8-1.7-3.9-4.5-4.5 2.8-.6 3.9-1.7 4.5-4.5z",
  ],
  ["shield", "M12 2.5 20 5.5V12c0 4.5-3.5 7.8-8 9.5C7.5 19.8 4 16.5 4 12V5.5zM12 7v10"],
  [
    "skull",
    "M8 21v-3.5C5.5 16.5 4 14 4 11a8 8 0 0 1 16 0c0 3-1.5 5.5-4 6.5V21zM12 18.5V21M10 12a1.2 1.2 0 1 1-2.4 0 1.2 1.2 0 0 1 2.4 0zM16.4 12a1.2 1.2 0 1 1-2.4 0 1.2 1.2 0 0 1 2.4 0z",
  ],
  [
    "snow",
    "M12 2v20M3.3 7l17.4 10M3.3 17 20.7 7M9.5 3.5 12 6l2.5-2.5M9.5 20.5 12 18l2.5 2.5M3.4 10 6.8 9l-.9-3.4M20.6 14l-3.4 1 .9 3.4M3.4 14l3.4 1-.9 3.4M20.6 10l-3.4-1 .9-3.4",
  ],
  ["star", "m12 2.5 2.8 6.3 6.7.7-5 4.6 1.4 6.7-5.9-3.4-5.9 3.4 1.4-6.7-5-4.6 6.7-.7z"],
  ["sword", "M21 3v4L11 16l-3-3 9-10zM5.5 11l7.5 7.5M8.5 15.5 4 20M3 19l2 2"],
  ["tick", "m3.5 13 5.5 5.5L20.5 6"],
  ["cross", "M5 5l14 14M19 5 5 19"],
  ["arrow", "M3 12h17M13 5l7 7-7 7"],
  ["play", "M7 4l13 8-13 8z"],
  ["pause", "M6 4h3v16H6zM15 4h3v16h-3z"],
]);

const PATHS = new Map([...DRAWINGS].map(([word, drawing]) => [word, new Path2D(drawing)]));
const SVG = "http://www.w3.org/2000/svg";

export const FONT = getComputedStyle(document.documentElement).fontFamily;

/** @param {string} name */
function initials(name) {
  const [first = [], second = []] = name.split(" ").map((word) => [...word]);
  return (first[0] ?? "") + (second[0]?.toUpperCase() ?? first[1] ?? "");
}

/**
 * A glyph as an element, in the colour and size of the text around it.
 * @param {Marked | string} marked
 */
export function glyph(marked) {
  const { icon, name } = typeof marked === "string" ? { icon: marked, name: "" } : marked;
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("glyph");
  svg.ariaHidden = "true";
  const drawing = DRAWINGS.get(icon);
  const shape = svg.appendChild(document.createElementNS(SVG, drawing ? "path" : "text"));
  if (drawing) {
    shape.setAttribute("d", drawing);
  } else {
    shape.setAttribute("transform", "translate(12 17)");
    shape.textContent = initials(name);
  }
  return svg;
}

/**
 * Draws a glyph around the origin.
 * @param {CanvasRenderingContext2D} pen
 * @param {Marked} marked
 * @param {number} size
 * @param {string} colour
 */
export function drawGlyph(pen, { icon, name }, size, colour) {
  const path = PATHS.get(icon);
  pen.save();
  pen.scale(size / 24, size / 24);
  pen.strokeStyle = pen.fillStyle = colour;
  if (path) {
    pen.translate(-12, -12);
    pen.lineWidth = 2.3;
    pen.stroke(path);
  } else {
    pen.font = `700 17px ${FONT}`;
    pen.fillText(initials(name), 0, 1);
  }
  pen.restore();
}

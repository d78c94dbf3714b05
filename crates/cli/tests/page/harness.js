// Runs the real binary in a scratch folder, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const BINARY = process.env.FORESHOCK ?? here("../../../../target/debug/foreshock");
/** Generous, because a busy machine may take its time. No test waits this long to pass. */
const PATIENCE = 60_000;

let browser;
after(async () => (await browser)?.close());

function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  return (browser ??= chromium.launch({ executablePath, args: ["--disable-gpu"] }));
}

/** A folder with the firing range in it, and the means to run commands there. */
export function workshop(test) {
  const folder = mkdtempSync(join(tmpdir(), "foreshock-"));
  const children = [];
  test.after(async () => {
    await Promise.all(children.map((child) => stop(child, "SIGKILL")));
    rmSync(folder, { recursive: true });
  });
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  for (const name of ["range.toml", "rules.toml"]) write(name, readFileSync(here(name)));
  const start = (...args) => {
    children.push(spawn(BINARY, args, { cwd: folder }));
    return children.at(-1);
  };
  return {
    write,
    start,
    edit(name, from, to) {
      assert.ok(read(name).includes(from), `${name} has no ${from}`);
      write(name, read(name).replace(from, to));
    },
    run: (...args) => execFileSync(BINARY, args, { cwd: folder, encoding: "utf8", stdio: "pipe" }),
    async play(...args) {
      const child = start("play", "--no-open", "--port", "0", ...args);
      return { child, address: await firstMatch(child, child.stdout, /http:\S+/) };
    },
  };
}

/** The first match in a child's output. It fails with the child's errors if that ends first. */
export function firstMatch(child, output, pattern) {
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  return new Promise((resolve, reject) => {
    createInterface(output).on(
      "line",
      (line) => pattern.test(line) && resolve(line.match(pattern)[0]),
    );
    child.on("error", reject).on("close", () => reject(new Error(errors)));
  });
}

/** Sends a signal, and returns the exit status. */
export async function stop(child, signal = "SIGINT") {
  if (child.kill(signal)) await once(child, "exit");
  return child.exitCode;
}

/**
 * Runs `use` on the page, then requires a clean console and no request to anywhere else.
 *
 * `window.drawn` lists each state that a number's element has taken, with the match time of the
 * latest frame, and `window.pressed` has that time for each press. A slow machine slows the match
 * too, so these times are the same on any.
 */
export async function visit(address, use, width = 1000) {
  const page = await (await launch()).newPage({ viewport: { width, height: 640 } });
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.addInitScript(eavesdrop);
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

function eavesdrop() {
  Object.assign(window, { drawn: [], pressed: [], frame: null });
  window.WebSocket = class extends WebSocket {
    constructor(address) {
      super(address);
      this.addEventListener("message", ({ data }) => {
        const message = JSON.parse(data);
        if (["frame", "scene"].includes(message.type)) window[message.type] = message;
      });
    }
    send(text) {
      if (JSON.parse(text).type === "press") window.pressed.push(window.frame.time);
      super.send(text);
    }
  };
  const elements = [];
  const note = (element) => {
    if (!element.matches?.("#numbers > .number")) return;
    if (!elements.includes(element)) elements.push(element);
    const [id, { state }] = [elements.indexOf(element), element.dataset];
    const [text, colour] = [element.textContent, getComputedStyle(element).color];
    window.drawn.push({ id, state, text, colour, time: window.frame.time });
  };
  new MutationObserver((changes) => {
    const touched = changes.flatMap((it) =>
      it.type === "attributes" ? it.target : [...it.addedNodes],
    );
    new Set(touched).forEach(note);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["data-state"] });
}

/** Waits until the player has a unit of this type, with nothing in the way. */
export async function ready(page, kind = "gunner") {
  await page.waitForFunction((kind) => {
    const { status, units = [], own } = window.frame ?? {};
    return !status && units.some((unit) => unit.id === own?.id && unit.kind === kind);
  }, kind);
}

/** Presses a key once its slot is ready, and returns the states of the number that it brings. */
export async function cast(page, slot) {
  await page.waitForFunction((slot) => window.frame.own?.slots[slot - 1].left === 0, slot);
  await page.evaluate(() => (window.drawn = []));
  await page.keyboard.press(String(slot));
  await page.waitForFunction(() => window.drawn.some(({ state }) => state !== "predicted"));
  return page.evaluate(() =>
    window.drawn.map((it) => ({ ...it, after: it.time - window.pressed.at(-1) })),
  );
}

export const states = (drawn) => drawn.map(({ state, text }) => `${state} ${text}`);

/** Waits until an element shows some text. */
export const shows = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();

// What a new user runs into: long names, dark colours, small windows and stray clicks.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cast, ready, shows, states, stop, visit, workshop } from "./harness.js";

const WIDTHS = [640, 1280];
const LONG = "Grand Archmagister of the West";

const boxOf = (page, selector) => page.locator(selector).first().boundingBox();
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const contains = (outer, inner) =>
  inner.x >= outer.x - 1 &&
  inner.y >= outer.y - 1 &&
  inner.x + inner.width <= outer.x + outer.width + 1 &&
  inner.y + inner.height <= outer.y + outer.height + 1;
const ownPlace = (page) =>
  page.evaluate(() => window.frame.units.find(({ id }) => id === window.frame.own.id).at);

/** Records twenty seconds in which the gunner zaps the post twice a second. */
function record(shop) {
  shop.edit("range.toml", '"10min"', '"20s"');
  shop.edit("range.toml", "player = true", 'bot = "zapper"');
  shop.edit("rules.toml", 'cooldown = "200ms"', 'cooldown = "500ms"');
  shop.edit(
    "rules.toml",
    "[unit.post]",
    '[bot.zapper]\npriority = [{ press = "zap" }]\n[unit.post]',
  );
  shop.run("sim", "range.toml", "--record", "match.rec");
}

test("a paused recording shows the log up to wherever it is sent", async (t) => {
  const shop = workshop(t);
  record(shop);
  const { address } = await shop.play("match.rec");
  const logReaches = (page, time) =>
    page.waitForFunction((time) => {
      const times = [...document.querySelectorAll("#log li")].map((it) => parseFloat(it.innerText));
      return window.frame.time === time && time - times[0] < 0.51 && times.at(-1) < 0.1;
    }, time);
  await visit(
    address,
    async (page) => {
      await page.getByRole("button", { name: "Pause" }).click();
      await page.getByRole("slider", { name: "Position" }).fill("8.25");
      await logReaches(page, 8.25);
      await page.keyboard.press("l");
      await logReaches(page, 13.25);
      await page.keyboard.press("j");
      await logReaches(page, 8.25);
      await page.reload();
      await logReaches(page, 8.25);
      assert.ok((await boxOf(page, "#log")).width > 500);
    },
    640,
  );
});

test("a clicked control leaves the game its keys, and one reached by Tab keeps them", async (t) => {
  const shop = workshop(t);
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    await page.locator("#rtt").click();
    const [rtt, [x]] = [await page.locator("#rtt").inputValue(), await ownPlace(page)];
    await page.keyboard.down("ArrowRight");
    while ((await ownPlace(page))[0] < x + 0.5) await page.waitForTimeout(50);
    await page.keyboard.up("ArrowRight");
    assert.equal(await page.locator("#rtt").inputValue(), rtt);

    await page.getByRole("button", { name: "Dreadful" }).click();
    await shows(page, "#rtt-value", "400 ms");
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    await shows(page, "#rtt-value", "405 ms");
  });
  record(shop);
  await visit((await shop.play("match.rec")).address, async (page) => {
    await page.getByRole("button", { name: "¼×" }).click();
    await page.keyboard.press("Space");
    await page.waitForFunction(() => window.frame.playback.paused);
    assert.ok((await page.evaluate(() => window.frame.time)) < 20);
  });
});

for (const width of WIDTHS) {
  test(`at ${width} px an error covers nothing, and folds`, async (t) => {
    const shop = workshop(t);
    shop.edit("rules.toml", "damage = 5, to = { area = 2 }", 'damage = 500, to = "source"');
    const { address, child } = await shop.play("range.toml");
    const use = async (page) => {
      await ready(page);
      shop.edit("rules.toml", "damage = 17", "damgae = 17");
      await shows(page, "#diagnostics", "damgae");
      await page.mouse.move(100, 100);
      await page.keyboard.press("2");
      await shows(page, "#banner", "You are down");
      const stage = await boxOf(page, "#stage");
      assert.ok(!overlap(stage, await boxOf(page, "#problems")));
      assert.ok(contains(stage, await boxOf(page, "#banner")));

      await page.locator("#problem").click();
      assert.ok((await boxOf(page, "#stage")).height > stage.height + 50);
      await stop(child);
      await shows(page, "#banner", "has stopped");
      assert.ok(await page.locator("#problems").isHidden());
    };
    await visit(address, use, width);
  });

  test(`at ${width} px long names are shortened, and hide nothing`, async (t) => {
    const shop = workshop(t);
    const meta = `meta = { name = "${LONG}", playable = true }`;
    shop.edit("rules.toml", 'meta = { name = "Gunner", playable = true }', meta);
    shop.edit(
      "rules.toml",
      "stats = { max_health = 100000 }",
      `stats = { max_health = 1 }\n${meta}`,
    );
    shop.edit("rules.toml", "[unit.post]", `[resource.zeal]\nmax = 12\n${meta}\n[unit.post]`);
    const use = async (page) => {
      await page.locator("#cards [aria-current=true]").click();
      await ready(page);
      const value = await page.locator(".pool", { hasText: "12 / 12" }).evaluate((pool) => {
        const range = document.createRange();
        range.selectNode(pool.lastChild);
        return [pool, range].map((it) => it.getBoundingClientRect().toJSON());
      });
      assert.ok(contains(...value));
      assert.ok(contains(await boxOf(page, "#vitals"), value[0]));
      assert.ok(contains(await boxOf(page, "#vitals"), await boxOf(page, "#class kbd")));

      await page.keyboard.press("1");
      assert.ok(!overlap(await boxOf(page, "#kills li"), await boxOf(page, "#score")));
      assert.ok(contains(await boxOf(page, "#stage"), await boxOf(page, "#triumph")));
    };
    await visit((await shop.play("range.toml")).address, use, width);
  });

  test(`at ${width} px a target at the top of the view has its numbers in it`, async (t) => {
    const shop = workshop(t);
    shop.edit("range.toml", "at = [-5, 0, 0]", "at = [0, 0, -24]");
    shop.edit("range.toml", "at = [0, 0, 0]", "at = [-3, 0, -29.5]");
    const use = async (page) => {
      await ready(page);
      await page.keyboard.press("1");
      const placed = await page.waitForFunction(() => {
        const number = document.querySelector("#numbers .number");
        return number?.style.transform && number.getBoundingClientRect().toJSON();
      });
      assert.ok(contains(await boxOf(page, "#stage"), await placed.jsonValue()));
    };
    await visit((await shop.play("range.toml")).address, use, width);
  });
}

test("a tooltip gives an ability's real reach, and not its hint for bots", async (t) => {
  const shop = workshop(t);
  shop.edit("rules.toml", '["zap", "mine"]', '["zap", "glow", "ward"]');
  const more = `
    [ability.glow]
    aim = "self"
    range = 5
    on_cast = [{ apply = "glowing" }]
    [effect.glowing]
    every = "1s"
    on_pulse = [{ damage = 1, to = { area = 4 } }]
    [ability.ward]
    aim = "self"
    range = 16
    cooldown = "8s"
    [unit.post]`;
  shop.edit("rules.toml", "[unit.post]", more);
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    await page.getByRole("button", { name: "Glow" }).hover();
    await shows(page, ".tip small", /^4 m$/);
    const facts = await page.locator(".tip small").allTextContents();
    assert.deepEqual(facts, ["0.2 s cooldown · 20 m", "4 m", "8 s cooldown"]);
  });
});

test("a dark colour is lightened until its numbers can be read", async (t) => {
  const shop = workshop(t);
  shop.edit("rules.toml", '"#40c0ff"', '"navy"');
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    const [{ colour }] = await cast(page, 1);
    const linear = (value) => ((value / 255 + 0.055) / 1.055) ** 2.4;
    const [red, green, blue] = colour.match(/\d+/g).map(linear);
    const luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    assert.ok((luminance + 0.05) / 0.06 > 4.5 && blue > 2 * red, colour);
  });
});

test("a button of the bar can be clicked, and held fire goes on after a save", async (t) => {
  const shop = workshop(t);
  shop.edit("rules.toml", 'cooldown = "200ms"', 'cooldown = "200ms"\nrepeat = true');
  await visit((await shop.play("range.toml")).address, async (page) => {
    const draws = (text, times) =>
      page.waitForFunction(
        ([text, times]) => window.drawn.filter((it) => it.text === text).length >= times,
        [text, times],
      );
    await ready(page);
    await page.getByRole("button", { name: "Zap" }).click();
    await draws("17", 2);
    assert.deepEqual(states(await page.evaluate(() => window.drawn)).at(-1), "confirmed 17");

    await page.keyboard.down("1");
    await draws("17", 6);
    // The new ability sorts first, so the old one's id changes.
    shop.edit("rules.toml", "damage = 17", "damage = 42");
    shop.edit("rules.toml", "[unit.post]", "[ability.aaa]\n[unit.post]");
    await draws("42", 12);
  });
});

test("the dialog marks the player's class, and a refusal says what is required", async (t) => {
  const shop = workshop(t);
  const wizard = '[unit.wizard]\nextends = "gunner"\nmeta = { playable = true }\n[unit.post]';
  shop.edit("rules.toml", "[unit.post]", wizard);
  shop.edit("rules.toml", "range = 3", 'range = 3\nrequires = "source.health < 50"');
  shop.edit("rules.toml", 'name = "Zap" }', 'name = "Zap", unmet = "too calm" }\nrequires = false');
  shop.edit("rules.toml", 'aim = "unit"', 'aim = "self"');
  await visit((await shop.play("range.toml")).address, async (page) => {
    await page.getByRole("button", { name: "Wizard" }).click();
    await ready(page, "wizard");
    await page.mouse.move(300, 300);
    await page.waitForFunction(() => window.frame.own.slots[1].refusal?.startsWith("requires"));
    await page.keyboard.press("2");
    await shows(page, "#refusal", "Mine: requires source.health < 50");
    await page.keyboard.press("1");
    await shows(page, "#refusal", "Zap: too calm");

    await page.keyboard.press("c");
    assert.deepEqual(await page.locator("#cards :focus strong").allTextContents(), ["Wizard"]);
    await shows(page, "#cards [aria-current=true]", "Wizard");
  });
});

test("a level is outlined, Space jumps, and a dodge is named", async (t) => {
  const shop = workshop(t);
  const yard = readFileSync(new URL("../../../lab/cases/levels/yard.glb", import.meta.url));
  shop.write("yard.glb", yard);
  shop.edit("range.toml", "size = [20, 60]", 'level = "yard.glb"');
  shop.edit("rules.toml", "[unit.gunner]", "[unit.gunner]\ngravity = 10\njump = 2");
  const nimble = '[effect.nimble]\nbefore_taken = [{ cancel = "dodged" }]';
  shop.edit("rules.toml", "[unit.post]", `${nimble}\n[unit.post]\neffects = ["nimble"]`);
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    assert.ok(await page.evaluate(() => window.scene.level.length >= 4));
    assert.equal(states(await cast(page, 1)).at(-1), "confirmed Dodged");
    await page.keyboard.press("Space");
    await page.waitForFunction(() =>
      window.frame.units.some(({ kind, height }) => kind === "gunner" && height > 1),
    );
  });
});

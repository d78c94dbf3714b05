import assert from "node:assert/strict";
import { request } from "node:http";
import { test } from "node:test";
import { cast, firstMatch, ready, shows, states, stop, visit, workshop } from "./harness.js";

test("a number is drawn before its report could have come, and then confirmed", async (t) => {
  const { address } = await workshop(t).play("range.toml");
  await visit(address, async (page) => {
    await ready(page);
    // A stall of the browser can only make a number later, so the best of a few is the measure.
    let drawn = await cast(page, 1);
    for (let tries = 1; tries < 10 && !(drawn[0].after < 0.3); tries++) drawn = await cast(page, 1);
    assert.deepEqual(states(drawn), ["predicted 17", "confirmed 17"]);
    const [predicted, confirmed] = drawn;
    assert.ok(predicted.after < 0.3, `drawn after ${predicted.after} s`);
    assert.ok(confirmed.after >= 0.3, `confirmed after ${confirmed.after} s`);
    assert.equal(predicted.id, confirmed.id);
    assert.equal(predicted.colour, "rgb(64, 192, 255)");
    await shows(page, "#count-confirmed", /^[1-9]/);

    await page.getByRole("switch", { name: "Prediction" }).uncheck();
    await shows(page, "#verdict", "Prediction is off");
    const unpredicted = await cast(page, 1);
    assert.deepEqual(states(unpredicted), ["reported 17"]);
    assert.ok(unpredicted[0].after >= 0.3, `reported after ${unpredicted[0].after} s`);
  });
});

test("the controls move the unit, keep an aimed point in range and change the link", async (t) => {
  const { address } = await workshop(t).play("range.toml");
  await visit(address, async (page) => {
    await ready(page);
    await page.mouse.move(690, 300);
    assert.equal(states(await cast(page, 2)).at(-1), "confirmed 5");

    await page.keyboard.down("s");
    await page.waitForFunction(() =>
      window.frame.units.some(({ at, ghost }) => at[1] > ghost[1] + 0.3),
    );
    await page.keyboard.up("s");

    await page.getByRole("button", { name: "Nearby" }).click();
    await shows(page, "#rtt-value", "50 ms");
    await page.waitForFunction(() => window.frame.net.roundTrip < 0.15);
  });
});

test("a saved file reloads, and a broken one shows its error over the old rules", async (t) => {
  const shop = workshop(t);
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    shop.edit("rules.toml", "damage = 17", "damage = 42");
    shop.edit("rules.toml", 'name = "Zap"', 'name = "Jolt"');
    shop.edit("rules.toml", "range = 20", "range = 25");
    await shows(page, ".slot", /Jolt.*25 m/);
    await ready(page);
    assert.equal(states(await cast(page, 1)).at(-1), "confirmed 42");

    shop.edit("rules.toml", "damage = 42", "damgae = 99");
    await shows(page, "#diagnostics", /damgae[^]*rules\.toml:15/);
    assert.equal(states(await cast(page, 1)).at(-1), "confirmed 42");

    shop.edit("rules.toml", "damgae", "damage");
    await page.locator("#problems").waitFor({ state: "hidden" });
    shop.edit("range.toml", "size = [20, 60]", "size = [24, 60]");
    await page.locator("#toast", { hasText: "a new match" }).waitFor({ state: "attached" });
    await ready(page);
    assert.equal(states(await cast(page, 1)).at(-1), "confirmed 99");
  });
});

test("names and meta stay text", async (t) => {
  const shop = workshop(t);
  const markup = "<img class=injected src=x><b>bold</b>";
  const meta = `name = "${markup}", text = "${markup}", icon = "${markup}", colour = "url(/x)"`;
  shop.edit("rules.toml", 'name = "Zap"', meta);
  shop.edit("rules.toml", 'colour = "#40c0ff"', meta);
  shop.edit(
    "rules.toml",
    "[unit.post]",
    `[unit.__proto__]\nextends = "gunner"\nmeta = { ${meta}, playable = true }\n[unit.post]`,
  );
  await visit((await shop.play("range.toml")).address, async (page) => {
    await page.locator("#cards strong", { hasText: markup }).click();
    await ready(page, "__proto__");
    await cast(page, 1);
    shop.edit("rules.toml", "range = 20", `range = "${markup}"`);
    for (const place of ["#class", ".slot .name", "#damage-types", "#diagnostics"]) {
      await shows(page, place, markup);
    }
    assert.equal(await page.locator(".injected").count(), 0);
  });
});

test("other hosts and origins are refused", async (t) => {
  const { address } = await workshop(t).play("range.toml");
  const { host, hostname, port } = new URL(address);
  const status = (path, headers) =>
    new Promise((resolve, reject) => {
      const answered = (response, socket) => {
        resolve(response.statusCode);
        (socket ?? response).destroy();
      };
      request({ hostname, port, path, headers })
        .on("response", answered)
        .on("upgrade", answered)
        .on("error", reject)
        .end();
    });
  const upgrade = {
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": Buffer.alloc(16).toString("base64"),
  };
  assert.equal(hostname, "127.0.0.1");
  assert.equal(await status("/", { host: `localhost:${port}` }), 200);
  assert.equal(await status("/socket", { ...upgrade, origin: `http://${host}` }), 101);
  assert.equal(await status("/../Cargo.toml", {}), 404);
  for (const other of [`other.invalid:${port}`, `localhost.other.invalid:${port}`, "127.0.0.1:1"]) {
    assert.equal(await status("/", { host: other }), 403);
    assert.equal(await status("/socket", { ...upgrade, origin: `http://${other}` }), 403);
    assert.equal(
      await status("/socket", { ...upgrade, host: other, origin: `http://${other}` }),
      403,
    );
  }
  assert.equal(await status("/socket", { ...upgrade, origin: "null" }), 403);
  assert.equal(await status("/socket", upgrade), 403);
});

test("the built-in arena is played and recorded, and the recording seeks and pauses", async (t) => {
  const shop = workshop(t);
  const { address, child } = await shop.play("--record", "match.rec");
  await visit(address, async (page) => {
    await page.getByRole("button", { name: "Mage" }).click();
    await ready(page, "mage");
    await page.waitForFunction(() => window.frame.time > 3);
    assert.equal(await stop(child), 0);
    await shows(page, "#banner", "has stopped");
  });
  shop.run("replay", "match.rec");
  assert.match(shop.run("replay", "match.rec", "--log"), /you enters: mage/);

  await visit((await shop.play("match.rec")).address, async (page) => {
    const seek = async (time) => {
      await page.getByRole("slider", { name: "Position" }).fill(String(time));
      await page.waitForFunction((time) => window.frame.time === time, time);
      return page.evaluate(() => window.frame.units);
    };
    await page.getByRole("button", { name: "4×" }).click();
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
    await shows(page, "#log", /^[\d.]+ s: (you|blue_|red_)/);
    const [late, early] = [await seek(2.5), await seek(0.5)];
    assert.notDeepEqual(early, late);
    assert.deepEqual(await seek(2.5), late);
    await seek(0);
    await page.getByRole("button", { name: "¼×" }).click();
    await page.getByRole("button", { name: "Play", exact: true }).click();
    await page.waitForFunction(() => window.frame.time > 0);
    await page.getByRole("button", { name: "Pause" }).click();
    await page.waitForFunction(() => window.frame.playback.paused);
  });
});

test("one unit of a large spawn is played, and SIGTERM leaves a whole recording", async (t) => {
  const shop = workshop(t);
  shop.edit("range.toml", "at = [-5, 0, 0]\nplayer = true", "count = 40");
  const { address, child } = await shop.play("range.toml", "--record", "match.rec");
  await visit(address, ready);
  assert.equal(await stop(child, "SIGTERM"), 0);
  const log = shop.run("replay", "match.rec", "--log");
  assert.equal(log.match(/enters: gunner/g).length, 40);
  assert.deepEqual(log.match(/\w+(?=: hands it to a player)/g), ["you"]);
  assert.equal(JSON.parse(shop.run("replay", "match.rec", "--json")).cut, false);
});

test("a server is joined over UDP, and its silence and its end are shown", async (t) => {
  const shop = workshop(t);
  shop.run("token", "--new-key", "key");
  shop.run("token", "--new-key", "wrong");
  const server = shop.start(
    "serve",
    "range.toml",
    "--listen",
    "127.0.0.1:0",
    "--key",
    "key",
    "--record",
    "served.rec",
    "--drain",
    "0s",
  );
  const listening = await firstMatch(server, server.stderr, /127\.0\.0\.1:\d+/);
  await assert.rejects(shop.play("--connect", listening, "--key", "wrong"), /another key/);

  shop.write("token", shop.run("token", "--key", "key", "--server", listening));
  await visit(
    (await shop.play("--connect", listening, "--token", "token")).address,
    async (page) => {
      await ready(page);
      // This server keeps real time, and refuses a press that a busy machine made too late.
      let state = "rejected";
      for (let tries = 0; tries < 10 && state.startsWith("rejected"); tries++) {
        state = states(await cast(page, 1)).at(-1);
      }
      assert.match(state, /^(confirmed|reported) 17$/);
      await shows(page, "#measured", /^(under 10|[1-9]\d*)\sms/);
      server.kill("SIGSTOP");
      await shows(page, "#banner", "has not answered");
      await shows(page, "#measured", "no answer");
      server.kill("SIGCONT");
      await page.locator("#banner").waitFor({ state: "hidden" });
      await stop(server);
      await shows(page, "#banner", "Disconnected");
    },
  );
  assert.match(shop.run("replay", "served.rec"), /with [1-9]\d* hit[^]*Every hash/);
});

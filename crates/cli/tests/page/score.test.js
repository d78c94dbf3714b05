// The score is the server's.

import { test } from "node:test";
import { cast, ready, shows, visit, workshop } from "./harness.js";

test("the score outlasts a reload of the page", async (t) => {
  const shop = workshop(t);
  shop.edit("rules.toml", "max_health = 100000", "max_health = 10");
  await visit((await shop.play("range.toml")).address, async (page) => {
    await ready(page);
    await cast(page, 1);
    await shows(page, "#score b:first-child", "1");
    await page.reload();
    await shows(page, "#score b:first-child", "1");
    await shows(page, "#score b:last-child", "0");
  });
});

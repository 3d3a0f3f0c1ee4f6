// A price list is imported only after its account has been shown and confirmed.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ask, inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/shop/prices");
  const before = await ask("the catalogue");
  const buffer = Buffer.from("Product;Member;Guest\nSauna;90;120\n<b>Massage</b>;from 400;POA\nTowel;10;15\n");
  await page.getByLabel("Price list file").setInputFiles({ name: "spa.csv", mimeType: "text/csv", buffer });
  await sees(page, "no row has the titles of both a name and a price column");
  await page.getByLabel("Price column").fill("Guest");
  await page.keyboard.press("Enter");
  await sees(page, "Products: 2. Out of stock: 0. Rows left out: 1.");
  await sees(page.getByRole("region", { name: "Left out" }), "<b>Massage</b>");
  await inspect(page, "shop-prices");
  assert.equal(await ask("the catalogue"), before);

  await tabTo(page.getByRole("button", { name: "Replace the catalogue" }));
  await page.keyboard.press("Enter");
  await sees(page, "Products imported: 2.");
  assert.match(await ask("the catalogue"), /Sauna,120.00/);
});

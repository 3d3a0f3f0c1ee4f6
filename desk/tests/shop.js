// The Shop screen on the demo, by keyboard, while a client handles more mail.

import assert from "node:assert/strict";
import { ask, inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/shop/left");
  /** @param {string} text */
  const card = (text) => page.getByRole("listitem").filter({ hasText: text });
  /** @param {import("playwright-core").Locator} target */
  const press = async (target) => {
    await tabTo(target);
    await page.keyboard.press("Enter");
  };

  await sees(card("Materialberäkning"), "No model is set to work out the quantities.");
  await sees(card("Materialberäkning"), "en altan på 4 x 5 meter");
  assert.equal(await card("Nordic Timber News").count(), 0);
  await press(page.getByText("Show as a table"));
  assert.ok((await page.locator(".shop-chart tbody tr").count()) > 2);
  assert.ok((await page.locator(".shop-chart g:has(rect)").count()) > 2);
  await inspect(page, "shop-left");

  const search = page.getByRole("searchbox");
  await search.fill("half an addr");
  await ask("more mail");
  await sees(card("<b>Odd 24</b>"), "<img src=x>");
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.equal(await page.locator(":focus").inputValue(), "half an addr");
  await page.keyboard.press("Enter");
  await sees(page, "That is not one mail address.");
  await search.fill("nobody@mail.test");
  await page.keyboard.press("Enter");
  await sees(page, "Nothing is stored about this address");
  await inspect(page, "shop-empty");

  await press(page.getByRole("link", { name: "Left to you" }));
  await card("Odd 24").waitFor();
  assert.equal(await page.getByRole("listitem").count(), 20);
  await press(page.getByRole("button", { name: "Show older mail" }));
  await card("Invoice 20417").waitFor();

  await press(page.getByRole("link", { name: "Set aside" }));
  await sees(card("Autosvar"), "It is an automatic reply.");

  await press(page.getByRole("link", { name: "Escalated" }));
  await sees(card("Reklamation"), "High priority");
  await press(card("Reklamation").getByRole("link", { name: "karin.holm@holmsnickeri.example" }));
  await sees(page, "History of karin.holm@holmsnickeri.example");
  await press(page.getByText("Read the reply"));
  const notice = page.getByRole("link", { name: "Review the notice to the manager" });
  const link = (await notice.getAttribute("href")) ?? "";
  assert.match(link, /^#\/outbox\/./);
  await inspect(page, "shop-history");

  await ask({ reject: link.split("/")[2] });
  await sees(card("Reklamation"), "Rejected");
  assert.equal(await page.locator("details[open] > :focus").innerText(), "Read the reply");

  await ask("break the business");
  await sees(page, "business.toml, line 1");
  await inspect(page, "shop-failed");
});

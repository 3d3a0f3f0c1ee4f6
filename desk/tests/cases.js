// Open cases on the demo: closing one, correcting one, and the week.

import assert from "node:assert/strict";
import { inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/shop");
  /** @param {string} text */
  const card = (text) => page.getByRole("listitem").filter({ hasText: text });

  await sees(card("Materialberäkning"), "Why it is open");
  await card("Materialberäkning").getByText("Correct the sorting").click();
  await card("Materialberäkning").getByLabel("Category").selectOption("support");
  await inspect(page, "cases-open");
  await card("Materialberäkning").getByRole("button", { name: "Save the correction" }).click();
  await sees(page, "The old reply is withdrawn. The new reply is held");

  await tabTo(card("Reklamation").getByRole("button", { name: "Close the case" }));
  await page.keyboard.press("Enter");
  await card("Reklamation").waitFor({ state: "detached" });
  assert.match(await page.locator(":focus").innerText(), /^Case \w+ is closed/);

  await page.getByRole("link", { name: "The week" }).click();
  await sees(page, "Sorted as support");
  await inspect(page, "cases-week");
  await page.getByTitle("Write an answer").first().click();
  assert.match(page.url(), /#\/shop\/answers\/./);
});

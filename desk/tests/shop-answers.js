// Editing answers.md, and swapping a guessed answer for another.

import assert from "node:assert/strict";
import { ask, inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open(`#/shop/answers/${encodeURIComponent("Do you deliver <b>here</b>/there?")}`);
  /** @param {string} name */
  const press = async (name) => {
    await tabTo(page.getByRole("button", { name, exact: true }));
    await page.keyboard.press("Enter");
  };
  const file = page.getByRole("textbox", { name: "answers.md" });
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type(
    "Within ten miles.\n\n## Where can I park?\nBehind the shop, for $& a day.\n\n## Gift cards",
  );
  await press("Save");
  await sees(page, "Saved. The file holds 2 answers.");
  await sees(page, "“Gift cards” has no answer below it.");
  await inspect(page, "shop-answers");

  await ask("add an answer elsewhere");
  await file.fill("## Mine\nText.");
  await press("Save");
  await sees(page, "was changed elsewhere");
  assert.equal(await file.inputValue(), "## Mine\nText.");

  const id = await ask("ask a question");
  await page.evaluate((hash) => (location.hash = hash), `#/outbox/${id}`);
  await sees(page, "This is the answer to “Do you deliver <b>here</b>/there?”");
  await inspect(page, "outbox-swap");
  await press("Where can I park?");
  await sees(page, "This is the answer to “Where can I park?”");
  await sees(page, "Hello,\n\nBehind the shop, for $& a day.\n\nKind regards");
});

// Two tabs and a terminal on one mail.

import assert from "node:assert/strict";
import { ask, scenario, sees } from "./harness.js";

/** @type {(page: import("playwright-core").Page, name: string) => import("playwright-core").Locator} */
const button = (page, name) => page.getByRole("button", { name, exact: true });

await scenario(async ({ open }) => {
  const [one, two] = [await open(), await open()];
  /** @type {(page: import("playwright-core").Page, text: string) => Promise<void>} */
  const write = async (page, text) => {
    await button(page, "Edit").click();
    await page.getByRole("textbox", { name: "Text" }).fill(text);
  };

  await write(one, "Mine");
  await write(two, "Theirs");
  await button(two, "Save").click();
  await sees(one, "changed elsewhere");
  assert.equal(await one.getByRole("textbox", { name: "Text" }).inputValue(), "Mine");

  // From here on the second tab hears no news, as if each click came just before it.
  await sees(two, "Saved.");
  await two.route("**/api/overview", () => {});
  await two.waitForRequest("**/api/overview");
  await button(one, "Keep my edit").click();
  await button(one, "Save").click();
  await sees(one, "Saved.");
  await button(two, "Approve and send").click();
  await sees(two, "The mail was edited after it was shown.");
  assert.equal(await ask("count"), 0);
  await button(two, "Show the new version").click();
  await sees(two.getByRole("article"), "Mine");

  await one.route("**/api/overview", () => {});
  await one.waitForRequest("**/api/overview");
  await Promise.all([ask("approve"), ...[one, two].map((page) => button(page, "Approve and send").click())]);
  for (const page of [one, two]) await sees(page, /Sent “Race”|already decided elsewhere|“Race”: sending/);
});

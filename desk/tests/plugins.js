// Granting a plugin for one account and then for all, and removing it.

import assert from "node:assert/strict";
import { ask, inspect, scenario, sees } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/plugins");
  const [card, dialog] = [page.getByRole("article", { name: "rogue" }), page.getByRole("dialog")];
  /** @type {(within: import("playwright-core").Locator, name: string) => Promise<void>} */
  const press = (within, name) => within.getByRole("button", { name }).click();

  await sees(page, "None yet.");
  await sees(page.getByRole("article", { name: "imap" }), "Connects to a mail service");
  await ask("install");
  await sees(card, "Needs your permission");
  await sees(card, "read mail");
  await sees(page, "Does not load");
  await inspect(page, "plugins");

  await press(card, "Allow");
  await dialog.getByLabel("Only some").check();
  await press(dialog, "Allow");
  await sees(page, "No account was ticked");
  assert.deepEqual(await ask("reach"), []);

  await press(card, "Allow");
  await dialog.getByLabel("Only some").check();
  await dialog.getByLabel("ann@mail.test").check();
  await inspect(page, "granting");
  await press(dialog, "Allow");
  await sees(card, "Allowed for ANN");
  assert.deepEqual(await ask("reach"), ["ANN"]);

  await press(card, "Change accounts");
  await dialog.getByLabel("All, and those").check();
  await press(dialog, "Allow");
  await sees(card, "Allowed for ANN, BOB");
  await press(card, "Remove");
  await press(dialog, "Cancel");
  assert.deepEqual(await ask("reach"), ["ANN", "BOB"]);
  await press(card, "Remove");
  await press(dialog, "Remove");
  await card.waitFor({ state: "detached" });
});

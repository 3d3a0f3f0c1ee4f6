// The demo's account can be looked at, but not changed.

import assert from "node:assert/strict";
import { inspect, scenario, sees } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/accounts");
  await sees(page, "The demo’s account is fixed.");
  await sees(page, "Connected");
  assert.deepEqual(await page.getByRole("main").getByRole("button").allInnerTexts(), ["Check again"]);
  await inspect(page, "accounts-demo");
});

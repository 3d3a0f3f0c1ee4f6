// Takes the README's picture of the demo.

import { given, scenario, sees } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open("#/outbox");
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.getByText("Re: Price of plywood").first().click();
  await sees(page, "Tom Walker");
  await page
    .getByRole("button", { name: /^Approve/ })
    .first()
    .waitFor();
  await page.screenshot({ path: given });
});

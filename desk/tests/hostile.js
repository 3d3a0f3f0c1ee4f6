// A mail that tries everything, and a page that tries to frame the desk. The Rust test watches their server.

import assert from "node:assert/strict";
import { address, given, inspect, scenario, sees } from "./harness.js";

await scenario(async ({ open, browser }) => {
  const page = await open();
  const mail = page.frameLocator("iframe");
  await sees(mail, "Pay [U+202E]001 euros");
  assert.equal(await page.locator("iframe").getAttribute("sandbox"), "allow-same-origin");
  assert.equal(await mail.locator("script, form, input, iframe, object, link, base, [onerror], [onload]").count(), 0);
  await mail.getByText("Click here").click();
  await sees(mail, "Click here");
  assert.equal(page.context().pages().length, 1);

  await page.getByText("Plain text version").click();
  await sees(page, "Pay U+202E001 eurosU+200B 👩‍👩‍👧");
  await page.getByText("Where its links lead").click();
  await sees(page, `${given.remote}/link`);
  await sees(page, "pictures that the recipient's program fetches");
  for (const words of [
    "Re: <img src=x id=planted>",
    "<b id=planted>Eve",
    "<i id=planted>.txt",
    "<u id=planted>Hello",
  ]) {
    await sees(page, words);
  }
  assert.equal(await page.locator("#planted").count(), 0);
  assert.equal(await page.title(), "(1) Outbox · mailbay");
  assert.equal(await page.locator("h1").evaluate((title) => getComputedStyle(title).display), "block");
  await page.getByRole("link", { name: "planted" }).click();
  await inspect(page, "hostile");

  const framer = await browser.newPage();
  const refusal = framer.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
  await framer.goto(given.framer);
  await framer.evaluate(
    (src) => document.body.append(Object.assign(document.createElement("iframe"), { src })),
    address,
  );
  await refusal;
  assert.equal(await framer.frameLocator("iframe").locator(".brand").count(), 0);
});

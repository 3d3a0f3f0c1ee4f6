// The outbox by keyboard alone, and the page without a token or a server.

import assert from "node:assert/strict";
import { address, ask, inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open();
  const { keyboard } = page;
  /** @param {string} name */
  const press = async (name) => {
    await tabTo(page.getByRole("button", { name, exact: true }).last());
    await keyboard.press("Enter");
  };
  /** @param {string} subject */
  const isOn = (subject) => page.locator("h2:focus", { hasText: subject }).waitFor();

  await sees(page.getByRole("article"), "The text of One");
  await keyboard.press("j");
  await isOn("Two");
  for (const stray of ["Enter", "Space", "a", "Enter", "Space", "a", "Escape"]) await keyboard.press(stray);
  await isOn("Two");
  assert.equal(await ask("count"), 0);

  await keyboard.press("e");
  await keyboard.type("Dear jake, ");
  await press("Save");
  await sees(page, "Saved.");
  await isOn("Two");
  await keyboard.press("a");
  await press("Send");
  await isOn("Three");
  await keyboard.press("r");
  await press("Reject");
  await isOn("One");
  await keyboard.press("x");
  await press("Review");
  await press("Approve and send 1 mail");
  await press("Send");
  await sees(page, "Nothing waits for you");

  const stranger = await page.context().newPage();
  await stranger.goto(new URL(address).origin);
  await sees(stranger, "This page has no key to the desk.");
  await inspect(stranger, "no-token");
  await ask("stop");
  await sees(page, "mailbay has stopped");
  await sees(page, "ask your assistant to open the desk");
  await inspect(page, "stopped");
});

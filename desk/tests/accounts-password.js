// From no account to one with a password, and back.

import assert from "node:assert/strict";
import { ask, given, inspect, scenario, sees, tabTo } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open();
  /** @type {Promise<string>[]} */
  const answers = [];
  page.on("response", (response) => answers.push(response.text().catch(() => "")));
  /** @param {string} name */
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  /** @param {string} label */
  const field = (label) => page.getByLabel(label, { exact: true }).and(page.locator(":not([type=radio])"));
  /** @param {string} text */
  const enter = async (text) => {
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
  };

  await sees(page, "Add your first mail account");
  await inspect(page, "accounts-first");
  await enter("ann");
  await sees(page, "That is not a mail address.");
  await enter("@shop.test");
  await sees(page, "Found the autoconfig file");
  await sees(page, `127.0.0.1:${given.imap}, TLS`);
  assert.doesNotMatch(await ask("server log"), /shop@mail\.test/);
  await enter(given.password);
  await sees(page, "“Certificate authority file” or “Certificate fingerprint”");
  await inspect(page, "accounts-login");

  await press("Back");
  await field("Mail address").fill("ann@mail.test");
  await press("Continue");
  await sees(page, "were not found");
  await field("Incoming server").fill("127.0.0.1");
  await field("Incoming port").fill("many");
  await field("Outgoing port").fill(String(given.smtp));
  await page.getByText("More").click();
  await field("Certificate authority file").fill(given.caFile);
  await press("Continue");
  await sees(page, "“Incoming port” cannot be used.");
  await inspect(page, "accounts-servers");
  await field("Incoming port").fill(String(given.imap));
  await press("Continue");

  await sees(page, `127.0.0.1:${given.smtp}, TLS`);
  await field("Your name").fill("Åsa <b>");
  await field("Password").fill("wrong");
  await press("Add the account");
  await sees(page, "Nothing was saved.");
  assert.equal(await ask("settings"), "");
  await field("Password").fill(given.password);
  await press("Add the account");
  await sees(page, "MAIL is added. Next, connect an assistant.");
  await sees(page, '"mcpServers"');
  await sees(page, "Connected");
  await sees(page, "Local copy: up to date");
  await sees(page, "1 mail,");
  await inspect(page, "accounts-added");
  const settings = await ask("settings");
  assert.match(settings, /MAIL_PASS_ENCRYPTED=.*MAIL_SENDER_NAME=.Åsa <b>/s);
  assert.deepEqual(await ask("subjects"), ["Hello"]);

  await press("Turn off the local copy");
  await press("Turn it off");
  await sees(page, "Local copy: off");
  await ask("spoil the password");
  await sees(page, "Login refused");
  await sees(page, "Sign in again. Gmail");
  await tabTo(page.getByRole("button", { name: "Sign in again" }));
  await page.keyboard.press("Enter");
  await field("Password").waitFor();
  assert.equal(await field("Password").inputValue(), "");
  await page.keyboard.insertText(given.password);
  await inspect(page, "accounts-refused");
  await page.waitForResponse(/api\/accounts$/);
  await page.keyboard.press("Enter");
  await sees(page, "The new login of MAIL is saved.");
  await sees(page, "Connected");
  await press("Turn on the local copy");
  await sees(page, "Local copy: up to date");

  await press("Remove");
  await press("Remove the account");
  await sees(page, "MAIL is removed.");
  await sees(page, "Add your first mail account");
  const told = (await Promise.all(answers)).join() + (await page.content());
  const sealed = /PASS_ENCRYPTED=(.*)/.exec(settings)?.[1] ?? "";
  for (const secret of [given.password, "outdated-password", sealed]) assert.ok(!told.includes(secret));
});

// Signing in to Gmail: given up, as the wrong person, rightly, and again once it is revoked.

import assert from "node:assert/strict";
import { address, ask, given, inspect, scenario, sees } from "./harness.js";

await scenario(async ({ browser }) => {
  // A context of its own, since the sign-in page is of another origin.
  const context = await browser.newContext();
  const page = await context.newPage();
  /** @type {Promise<string>[]} */
  const answers = [];
  page.on("response", (response) => answers.push(response.text().catch(() => "")));
  /** @param {string} name */
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  /** @param {string} name */
  const tabAfter = async (name) => (await Promise.all([context.waitForEvent("page"), press(name)]))[0];
  /** @param {object} content */
  const choose = (content) =>
    page.getByLabel("Google’s JSON file").setInputFiles({
      name: "client.json",
      mimeType: "application/json",
      buffer: Buffer.from(JSON.stringify(content)),
    });

  await page.goto(address);
  await page.getByLabel("Mail address").fill("ann@gmail.test");
  await page.getByLabel("Kind of account").selectOption("gmail");
  await press("Continue");
  await press("Change the servers");
  await page.getByLabel("API URL").fill(given.url);
  await page.getByLabel("Sign-in page").fill(`${given.url}/auth`);
  await page.getByLabel("Token address").fill(`${given.url}/token`);
  await press("Continue");
  await sees(page, given.url);
  await press("Add the account");
  await sees(page, "“Client ID” is empty.");
  await choose({ web: {} });
  await press("Add the account");
  await sees(page, "That file is for a web application.");
  await choose(given.file);

  await context.route(`${given.url}/auth*`, (route) => route.fulfill({ body: "Choose an account" }), { times: 1 });
  const unanswered = await tabAfter("Add the account");
  await sees(unanswered, "Choose an account");
  assert.equal(await unanswered.evaluate(() => window.opener), null);
  await sees(page, "Waiting for you to sign in");
  await inspect(page, "accounts-waiting");
  await press("Cancel the sign-in");
  await sees(page, "The sign-in was cancelled");
  await assert.rejects(unanswered.reload(), /CONNECTION_REFUSED/);

  await ask("consent as bob");
  await press("Add the account");
  await sees(page, "You signed in as bob@gmail.test, not ann@gmail.test");
  assert.equal(await ask("settings"), "");

  await ask("consent");
  await sees(await tabAfter("Add the account"), "You can close this tab.");
  await sees(page, "GMAIL is added.");
  await sees(page, "Connected");

  await ask("revoke");
  await press("Check again");
  await sees(page, "expired or was revoked");
  await press("Sign in again");
  await tabAfter("Sign in");
  await sees(page, "The new login of GMAIL is saved.");
  await sees(page, "Connected");

  const told = (await Promise.all(answers)).join() + (await page.content());
  for (const secret of given.secrets) assert.ok(!told.includes(secret));
});

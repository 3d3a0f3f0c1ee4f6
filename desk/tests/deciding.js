// A morning's work in the outbox, with the mouse.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { ask, inspect, scenario, sees } from "./harness.js";

await scenario(async ({ open }) => {
  const page = await open();
  const reader = page.getByRole("region", { name: "The open mail" });
  /** @param {string} name */
  const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
  /** @param {string} subject */
  const read = async (subject) => {
    await page.getByRole("link", { name: subject }).click();
    await reader.getByRole("heading", { name: subject }).waitFor();
  };

  await sees(reader, "Is the blue teapot in stock?");
  await sees(reader, "All mail waits for your approval");
  await sees(reader, "A blind copy goes to di@mail.test");
  await sees(reader, "first mail from this account to di@mail.test");
  assert.equal(await page.title(), "(6) Outbox · mailbay");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download prices.txt" }).click();
  assert.equal(await readFile(await (await download).path(), "utf8"), "Teapot: 30");
  await read("Re: Teapot");
  await inspect(page, "outbox");

  // An edit outlives new mail, another mail, another screen and a refusal.
  await press("Edit");
  const text = page.getByRole("textbox", { name: "Text" });
  await text.fill("Yes, two are left. 在庫があります。");
  await ask({ queue: "Latecomer" });
  await sees(page, "Latecomer");
  assert.ok(await text.evaluate((element) => element === document.activeElement));
  await read("Unwanted");
  await page.getByRole("link", { name: "Plugins" }).click();
  await page.getByRole("link", { name: "Outbox" }).click();
  await read("Re: Teapot");
  await page.getByLabel("Subject").fill("Your teapot");
  await page.getByLabel("Cc", { exact: true }).fill("nobody");
  await press("Save");
  await sees(reader, "is no mail address");
  await inspect(page, "editing");
  await page.getByLabel("Cc", { exact: true }).fill("Cy <cy@mail.test>");
  await page.getByLabel("Bcc").fill("");
  await press("Save");
  await sees(page, "Saved.");
  await page.getByRole("button", { name: "Approve and send" }).dblclick();
  await sees(page, "Sent “Your teapot”");

  await reader.getByRole("heading", { name: "Unwanted" }).waitFor();
  await press("Reject");
  await inspect(page, "rejecting");
  await press("Reject");
  await sees(page, "Rejected “Unwanted”");

  await read("Cut off");
  await ask("cut");
  await press("Approve and send");
  await sees(reader, "cannot tell whether it arrived");
  await press("It was sent");
  await sees(page, "Noted as sent");

  await page.getByRole("link", { name: "Leave a mailing list" }).click();
  await sees(reader, "This is not a mail");
  assert.equal(await page.getByRole("button", { name: "Edit" }).count(), 0);
  await press("Approve and unsubscribe");
  await sees(page, /^Sent “/);

  // Of several, one that is edited after it was shown stays.
  await page.getByLabel("Select all").check();
  await press("Review");
  await sees(reader, "Approve and send 3 mails");
  for (const subject of ["First", "Second", "Latecomer"]) await sees(reader, `The text of ${subject}`);
  await inspect(page, "many");
  const other = await open();
  await other.getByRole("button", { name: "Edit" }).click();
  await other.getByRole("textbox", { name: "Text" }).fill("Never seen in the first tab");
  await other.getByRole("button", { name: "Save" }).click();
  await sees(other, "Saved.");
  await press("Approve and send 3 mails");
  await press("Send");
  await sees(page, "Sent 2 mails.");
  await sees(page, "“First”: The mail was edited after it was shown.");
  await page.getByLabel("Select First").check();
  await page.getByRole("region", { name: "Mails" }).getByRole("button", { name: "Reject" }).click();
  await press("Reject");
  await sees(page, "Nothing waits for you");
  await sees(other, "This mail was decided elsewhere.");
  await inspect(page, "empty");

  await page.getByRole("link", { name: "Finished" }).click();
  await read("Your teapot");
  await reader.getByText("What has happened to it").click();
  await sees(reader, "approved by a person at the desk");
  await page.getByRole("link", { name: "Finished" }).click();
  await inspect(page, "finished");
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { screenshot, test } from "./harness";

test("a variable keeps every digit and key, and a secret is not shown again", async ({ open }) => {
  const page = await open("/settings");
  async function add(name: string, kind: string, value: string) {
    await page.getByRole("button", { name: "Add variable" }).click();
    await page.getByLabel("Name").fill(name);
    await page.getByRole("button", { name: kind, exact: true }).click();
    await page.getByLabel("Value").fill(value);
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  await add("LIMITS", "JSON", '{"__proto__": 9223372036854775807}');
  await page.getByText('{"__proto__":9223372036854775807}').waitFor();
  await add("API_KEY", "Secret", "never-shown-again");
  await page.getByRole("row", { name: /API_KEY.*Secret/ }).waitFor();
  expect(await page.content()).not.toContain("never-shown-again");
  await screenshot(page, "variables");

  await page.getByRole("button", { name: "Add variable" }).click();
  await page.getByLabel("Name").fill("API_KEY");
  expect(await page.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
});

test("a token works until it is revoked, and the audit log tells of both", async ({ server, open }) => {
  const page = await open("/settings/tokens");
  await page.getByRole("button", { name: "Add token" }).click();
  await page.getByLabel("Name").fill("deploy");
  await page.keyboard.press("Enter");
  const token = await page.getByRole("textbox", { name: "Token" }).inputValue();
  const status = async () =>
    (await fetch(`${server.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await page.getByRole("button", { name: "Done" }).click();
  await screenshot(page, "tokens");
  await page.getByRole("button", { name: "Actions for deploy" }).click();
  await page.getByRole("menuitem", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByText("No tokens yet").waitFor();
  expect(await status()).toBe(401);

  await page.getByRole("link", { name: "Audit log" }).click();
  await page.getByRole("row", { name: /createToken.*Done/ }).waitFor();
  await page.getByRole("row", { name: /revokeToken.*Done/ }).waitFor();
  await screenshot(page, "audit");
});

test("a data source is tried before it is stored", async ({ server, open }) => {
  const page = await open("/settings/sources");
  await page.getByRole("button", { name: "Add source" }).click();
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel("Address").fill("not an address");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  writeFileSync(join(server.folder, "shop.db"), "");
  await page.getByLabel("Address").fill(`sqlite://${join(server.folder, "shop.db")}`);
  await page.keyboard.press("Enter");
  await page.getByRole("row", { name: /shop SQLite/ }).waitFor();
  await screenshot(page, "sources");
});

test.extend({ plugins: ["random-string"] })("plugins are listed with how they stand", async ({ open }) => {
  const page = await open("/settings/plugins");
  await page.getByRole("row", { name: /random-string.*Running/ }).waitFor();
  await screenshot(page, "plugins");
});

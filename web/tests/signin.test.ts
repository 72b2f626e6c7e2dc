import { expect } from "vitest";
import { screenshot, test } from "./harness";
import { password } from "./server";

test("the first link signs in once, and leads to the first user", async ({ server, open }) => {
  const page = await open(server.signInLink, null);
  await page.getByText("No workflows yet").waitFor();
  expect(page.url()).toBe(`${server.url}/`);
  await page.getByRole("button", { name: /smallest useful/ }).waitFor();
  await screenshot(page, "first-start");

  await page.getByRole("link", { name: "Add yourself as an admin" }).click();
  await page.getByRole("button", { name: "Add user" }).click();
  await page.getByLabel("Name").fill("Ada");
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Password").fill(password);
  await screenshot(page, "user-dialog");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("row", { name: /ada@example.com Admin/ }).waitFor();

  const again = await open(server.signInLink, null);
  await again.getByText("has been used").waitFor();
  await again.getByRole("heading", { name: "Sign in to Trellis" }).waitFor();
});

test("a user signs in where they were going, changes their password and signs out", async ({ server, open }) => {
  await server.addUser("Ada", "viewer");
  const page = await open("/executions", null);
  async function signIn(secret: string) {
    await page.getByLabel("Email").fill("ada@example.com");
    await page.getByLabel("Password").fill(secret);
    await page.keyboard.press("Enter");
  }
  await signIn("not the password");
  await page.getByText("password is wrong").waitFor();
  await screenshot(page, "sign-in");
  await signIn(password);
  await page.getByText("Nothing has run yet").waitFor();
  expect(await page.getByRole("link", { name: "Settings" }).count()).toBe(0);

  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("menuitem", { name: "Change password" }).click();
  await page.getByLabel("Current password").fill(password);
  await page.getByLabel("New password").fill("another long password");
  await page.keyboard.press("Enter");
  await page.getByText("Password changed").waitFor();
  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await signIn("another long password");
  await page.getByRole("heading", { name: "Overview" }).waitFor();

  await server.call("PATCH", "/v1/users/ada@example.com", { disabled: true });
  await page.getByRole("link", { name: "Executions" }).click();
  await page.getByRole("heading", { name: "Sign in to Trellis" }).waitFor();
});

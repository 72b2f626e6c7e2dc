// What a person does in the editor, for the tests.
import type { Page } from "playwright-core";
import type { Definition } from "../src/graph/definition";
import { password, type Server } from "./server";

export const card = (page: Page, key: string) => page.locator(`[data-node="${key}"]`);
export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
export const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
export const status = (page: Page, text: string) => page.getByRole("status").getByText(text, { exact: true });

/** Adds a node at a place such as "after Condition", and waits for its form. */
export async function addNode(page: Page, where: string, type: string) {
  await button(page, `Add a node ${where}`).click();
  await page.getByPlaceholder("Search node types").fill(type);
  await page
    .getByRole("option")
    .filter({ has: page.getByText(type, { exact: true }) })
    .click();
  await page.getByRole("complementary", { name: type }).waitFor();
}

/** Puts a variable into a field with the picker, which gives the focus back to it. */
export async function pick(page: Page, label: string, path: string) {
  await button(page, `Insert a variable in ${label}`).click();
  await page
    .getByRole("option")
    .and(page.getByTitle(path, { exact: true }))
    .click();
  await field(page, label).and(page.locator(":focus")).waitFor();
}

export async function chooseFromMenu(page: Page, item: string) {
  await button(page, "More").click();
  await page.getByRole("menuitem", { name: item }).click();
}

export const confirm = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

export const draftOf = (server: Server, key: string) =>
  server.call<{ revision: string; definition: Definition }>("GET", `/v1/workflows/${key}/draft`);

/** A graph in one line, such as "a if(then: b) c". */
export function outline(nodes: Definition["nodes"]): string {
  const branches = (node: Definition["nodes"][number]) =>
    node.branches?.map((branch) => `(${branch.name}: ${outline(branch.nodes)})`).join("") ?? "";
  return nodes.map((node) => node.key + branches(node)).join(" ");
}

export async function signIn(page: Page, email: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

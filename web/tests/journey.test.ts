import type { Page } from "playwright-core";
import { expect } from "vitest";
import { addNode, button, card, confirm, field, pick, signIn, status } from "./editing";
import { screenshot, test } from "./harness";

test.override({ plugins: ["random-string"] });

async function build(page: Page) {
  await button(page, "New workflow").first().click();
  await field(page, "Title").fill("Voucher");
  await confirm(page, "Create");

  await button(page, "Add a field to Input").click();
  await page.keyboard.type("amount");
  await page.getByLabel("Type of amount").selectOption("Number");
  await screenshot(page, "editor-new");

  await addNode(page, "at the start", "Random string");
  await field(page, "Digits").fill("8");

  await addNode(page, "after Random string", "Condition");
  await card(page, "condition").getByText("Condition is required").waitFor();
  await pick(page, "Condition", "input.amount");
  await page.keyboard.type(" > 100");

  await addNode(page, "in then of Condition", "Approval");
  await field(page, "Assignees").click();
  await page.getByRole("option", { name: "grace@example.com" }).click();
  await field(page, "Title").fill("A voucher of ");
  await pick(page, "Title", "input.amount");
  await screenshot(page, "editor-node");

  await addNode(page, "after Condition", "Output");
  await pick(page, "Value", "jobsMapByNodeKey.randomString");
  await button(page, "Publish").click();
  await confirm(page, "Publish");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function run(page: Page, amount: string) {
  await button(page, "Run").click();
  await page.getByRole("dialog").getByLabel("Amount").fill(amount);
  await confirm(page, "Run");
  await button(page, "Approval, Waiting").waitFor();
}

test(
  "a workflow is built from forms, published, approved by someone else, and retried",
  { timeout: 240_000 },
  async ({ server, open }) => {
    await server.addUser("Ada", "editor");
    await server.addUser("Grace", "task-only");
    const ada = await open("/workflows", null);
    await signIn(ada, "ada@example.com");
    await build(ada);
    await run(ada, "250");
    await ada.getByRole("region", { name: "People" }).getByText("Grace").waitFor();

    const grace = await open("/inbox", null);
    await signIn(grace, "grace@example.com");
    async function decide(title: string, action: string) {
      await grace.getByRole("link", { name: title }).click();
      await button(grace, action).click();
      await grace.getByText(`Answered: ${action}`).first().waitFor();
    }
    await decide("A voucher of 250", "Approve");
    await status(ada, "Completed").waitFor();
    await ada
      .getByRole("region", { name: "Output" })
      .getByText(/^"\d{8}"$/)
      .waitFor();
    await screenshot(ada, "execution-completed");

    await ada.getByRole("heading").getByRole("link", { name: "Voucher" }).click();
    await run(ada, "900");
    await grace.goto("/inbox");
    await decide("A voucher of 900", "Reject");
    await status(ada, "Failed").waitFor();
    await card(ada, "randomString").click();
    const code = await ada
      .getByRole("region", { name: "Result" })
      .getByText(/^"\d{8}"$/)
      .innerText();

    await button(ada, "Retry").click();
    await ada.getByRole("region", { name: "Kept" }).getByText("Random string").waitFor();
    await confirm(ada, "Retry");
    await button(ada, "Approval, Waiting").waitFor();
    await grace.goto("/inbox");
    await decide("A voucher of 900", "Approve");
    await status(ada, "Completed").waitFor();
    expect(await ada.getByRole("region", { name: "Output" }).innerText()).toContain(code);
  },
);

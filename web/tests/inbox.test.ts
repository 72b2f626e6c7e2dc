import { expect } from "vitest";
import { button, field } from "./editing";
import { narrow, screenshot, test } from "./harness";

const expense = `
key: expense
nodes:
  - {key: tell, type: notification, config: {to: ada@example.com, title: Payroll closes on Friday, text: Send claims by noon.}}
  - key: review
    type: approval
    config: {assignees: ada@example.com, title: "Train tickets <i>for</i> March", data: <<input>>, deadline: 3d}
  - key: pay
    type: manual
    config:
      assignees: ada@example.com
      title: Pay it out
      schema: {type: object, required: [reference], properties: {reference: {type: string, title: Bank reference}}}
      actions: [{key: paid, title: Paid}]
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey>>}}`;

test("someone with only tasks approves one and fills in another, on a phone", async ({ server, open }) => {
  const ada = await server.addUser("Ada", "task-only");
  await server.publish("expense", expense);
  const input =
    '{"claimNumber": 9007199254740993, "paidByCard": true, "trips": [{"to": "Leeds", "price": 84.5}, {"to": "York", "price": 61}]}';
  const { id } = await server.start("expense", `{"input": ${input}}`);
  const page = await open("/workflows", ada);
  await page.setViewportSize(narrow);
  await page.waitForURL("/inbox");
  expect(await page.getByRole("link", { name: "Workflows" }).count()).toBe(0);

  await page.getByRole("button", { name: "Updates (1)" }).click();
  await page.getByRole("link", { name: "Payroll closes" }).click();
  await page.getByText("Send claims by noon.").waitFor();
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("button", { name: "Updates", exact: true }).waitFor();
  await page.getByRole("button", { name: "All" }).click();
  const approval = page.getByRole("link", { name: "Train tickets <i>for</i> March" });
  await approval.waitFor();
  await screenshot(page, "inbox");

  await approval.click();
  await page.getByText("9007199254740993").waitFor();
  await screenshot(page, "approval");
  await page.getByLabel("Comment").fill("Within budget");
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("Answered: Approve").waitFor();

  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("link", { name: "Pay it out" }).click();
  await page.getByRole("button", { name: "Paid" }).click();
  await page.getByRole("alert").waitFor();
  await screenshot(page, "task");
  await page.getByLabel("Bank reference").fill("TX-1");
  await page.getByRole("button", { name: "Save for later" }).click();
  await page.getByText("Saved for later").waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Paid" }).click();
  await page.getByText("Answered: Paid").waitFor();

  const { output } = await server.call<{ output: unknown }>("GET", `/v1/executions/${id}?wait=20s`);
  expect(output).toMatchObject({ review: { comment: "Within budget" }, pay: { values: { reference: "TX-1" } } });
});

test("a task is handed to someone else, who rejects it", async ({ server, open }) => {
  const [ada, bo] = [await server.addUser("Ada", "operator"), await server.addUser("Bo", "task-only")];
  await server.publish(
    "leave",
    "key: leave\nnodes: [{key: review, type: approval, config: {assignees: ada@example.com, title: A day off, delegable: true}}]",
  );
  const { id } = await server.start("leave");
  const first = await open("/workflows", ada);
  await first.getByRole("link", { name: "Inbox 1" }).click();
  await first.getByRole("link", { name: "A day off" }).click();
  await first.getByRole("button", { name: "Hand to someone else" }).click();
  await first.getByLabel("Their email address").fill(bo.email);
  await first.keyboard.press("Enter");
  await first.getByText("Handed on to Bo").waitFor();

  const second = await open("/inbox", bo);
  await second.getByRole("link", { name: "A day off" }).click();
  await second.getByRole("button", { name: "Reject" }).click();
  await second.getByText("Answered: Reject").waitFor();
  expect(await server.call("GET", `/v1/executions/${id}?wait=20s`)).toMatchObject({ error: { status: "rejected" } });
});

test("a task takes plain text where any value will do, and is not sent with a field unread", async ({
  server,
  open,
}) => {
  const ada = await server.addUser("Ada", "task-only");
  const config = "{assignees: ada@example.com, title: Fill in, schema: {type: object, properties: {note: {}}}}";
  await server.publish("fill", `{key: fill, nodes: [{key: ask, type: manual, config: ${config}}]}`);
  await server.start("fill");
  const page = await open("/inbox", ada);
  await page.getByRole("link", { name: "Fill in" }).click();
  await button(page, "JSON").waitFor();
  expect(await button(page, "Text").getAttribute("aria-pressed")).toBe("true");
  await button(page, "JSON").click();
  await field(page, "Note").fill("call me");
  await page.getByText("not valid JSON").waitFor();
  await button(page, "Submit").click();

  await button(page, "Text").click();
  await field(page, "Note").fill("call me");
  await button(page, "Submit").click();
  await page.getByRole("definition").getByText("call me").waitFor();
});

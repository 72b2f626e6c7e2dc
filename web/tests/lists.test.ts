import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { button, confirm, field } from "./editing";
import { screenshot, test } from "./harness";

const echo = "key: echo\ntitle: Echo <b>it</b>\nnodes: [{key: done, type: output, config: {value: <<input>>}}]";
const refuse = "key: refuse\nnodes: [{key: stop, type: end, config: {status: failed}}]";
const ask =
  "key: ask\ntriggers: [{type: schedule, config: {cron: '0 3 1 7 *'}}]\nnodes: [{key: answer, type: callback}]";

test("an example, or a title, begins a draft", async ({ server, open }) => {
  const page = await open("/workflows");
  await page.getByRole("button", { name: /smallest useful/ }).click();
  await page.waitForURL("/workflows/hello");
  await page.goBack();
  await page.getByRole("button", { name: "New workflow" }).click();
  await page.getByLabel("Title").fill("Hello");
  await page.keyboard.press("Enter");
  await page.getByText("Another workflow has this key").waitFor();
  await page.getByLabel("Title").fill("Café orders");
  await page.keyboard.press("Enter");
  await page.waitForURL("/workflows/cafe-orders");
  expect(await server.call("GET", "/v1/drafts")).toMatchObject({ items: [{ title: "Café orders" }, { key: "hello" }] });
});

test("a workflow is disabled, duplicated, exported, deleted and imported", async ({ server, open }) => {
  await server.publish("echo", echo);
  await server.publish("ask", ask);
  const page = await open("/workflows");
  async function choose(item: string) {
    await page.getByRole("button", { name: "Actions for Echo <b>it</b>" }).first().click();
    await page.getByRole("menuitem", { name: item }).click();
  }
  async function importFile(text: string) {
    await page
      .getByLabel("File", { exact: true })
      .setInputFiles({ name: "file.yaml", mimeType: "text/plain", buffer: Buffer.from(text) });
    await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  }
  await page.getByRole("switch", { name: "Enable ask" }).click();
  await expect.poll(() => server.call("GET", "/v1/workflows/ask")).toMatchObject({ enabled: false });

  await choose("Duplicate");
  await page.getByRole("button", { name: "Duplicate" }).click();
  await page.waitForURL("/workflows/echo-copy");
  await page.goto("/workflows");
  await page.getByText("echo-copy").waitFor();
  await screenshot(page, "workflows");

  const [download] = await Promise.all([page.waitForEvent("download"), choose("Export")]);
  const file = readFileSync(await download.path(), "utf8");
  await choose("Delete");
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByText("Workflow deleted").waitFor();
  await expect(server.call("GET", "/v1/workflows/echo")).rejects.toThrow("404");

  await page.getByRole("button", { name: "Import" }).click();
  await importFile("key: echo-copy\nnodes: []");
  await page.getByText("has unpublished edits").waitFor();
  await importFile(file);
  await page.waitForURL("/workflows/echo");
  expect(await server.call("GET", "/v1/workflows/echo/draft")).toMatchObject({ title: "Echo <b>it</b>" });

  await page.goto("/workflows");
  await page.getByRole("button", { name: "Import" }).click();
  await page.getByRole("button", { name: "NocoBase export" }).click();
  const nodes = [
    {
      id: 1,
      key: "stop",
      type: "end",
      upstreamId: null,
      downstreamId: null,
      branchIndex: null,
      config: { endStatus: 1 },
    },
  ];
  await importFile(
    JSON.stringify({ data: { key: "moved", title: "Moved", type: "webhook", enabled: true, config: {}, nodes } }),
  );
  await page.getByText("moved is published as version 1").waitFor();
});

test("executions appear as they start, and are filtered and counted", async ({ server, open }) => {
  for (const [key, file] of Object.entries({ echo, refuse, ask })) await server.publish(key, file);
  const page = await open("/executions");
  await page.getByText("Nothing has run yet").waitFor();
  for (const key of ["echo", "echo", "refuse", "ask"]) await server.start(key);
  await server.start("echo", { id: "a%2Fb/c", tags: { customer: "42" } });
  const rows = () => page.locator("tbody tr").count();
  await expect.poll(rows).toBe(5);
  await expect.poll(() => page.getByRole("link", { name: "Echo <b>it</b>" }).count()).toBe(3);
  await screenshot(page, "executions");

  await page.getByLabel("Id or tag").fill("customer=42");
  await page.keyboard.press("Enter");
  await expect.poll(rows).toBe(1);
  await Promise.all([
    page.waitForResponse("/v1/executions/a%252Fb%2Fc"),
    page.getByRole("link", { name: "a%2Fb/c" }).click(),
  ]);

  await page.goto("/");
  await page.getByRole("link", { name: "Completed 3" }).waitFor();
  await page.getByRole("img", { name: /Failed: 1/ }).waitFor();
  await page.getByText("0 3 1 7 *").waitFor();
  await screenshot(page, "overview");
  await page.getByRole("link", { name: "Failed 1" }).click();
  await page.getByRole("row", { name: /refuse.*Failed/ }).waitFor();
  expect(await rows()).toBe(1);
});

test("a workflow is run from the list with a form, also for fields that are only required", async ({
  server,
  open,
}) => {
  await server.publish("echo", `${echo}\ninput: {type: object, required: [id]}`);
  const page = await open("/workflows", await server.addUser("Olu", "operator"));
  await button(page, "Actions for Echo <b>it</b>").click();
  await page.getByRole("menuitem", { name: "Run" }).click();
  await field(page, "Id").waitFor();
  await confirm(page, "Run");
  await page.getByText("This is required").waitFor();
  await field(page, "Id").fill("9007199254740993");
  await screenshot(page, "run");
  await confirm(page, "Run");
  await page.getByRole("region", { name: "Output" }).getByText("9007199254740993", { exact: true }).waitFor();
});

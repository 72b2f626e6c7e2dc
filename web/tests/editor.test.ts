import { expect } from "vitest";
import { addNode, button, card, chooseFromMenu, confirm, draftOf, field, outline, pick, status } from "./editing";
import { narrow, screenshot, test } from "./harness";
import type { Server } from "./server";

const order = `
key: order
input: {type: object, properties: {qty: {type: integer}}}
nodes:
  - {key: total, type: calculation, config: {expression: input.qty * 10}}
  - key: large
    type: condition
    config: {expression: jobsMapByNodeKey.total > 100}
    branches: [{name: then, nodes: [{key: ask, type: request, config: {url: <<input.shop>>/orders}}]}]
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.total>>}}`;

const saved = (server: Server) => async () => (await draftOf(server, "order")).definition;
const graph = (server: Server) => expect.poll(async () => outline((await saved(server)()).nodes));
const node = (server: Server, index: number) => expect.poll(async () => (await saved(server)()).nodes[index]);

test("nodes are added, dragged, moved, duplicated and deleted, and all of it is undone", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await addNode(page, "in else of large", "Delay");
  await graph(server).toBe("total large(then: ask)(else: delay) done");

  await button(page, "Move").click();
  await button(page, "Move it at the start").click();
  await graph(server).toBe("delay total large(then: ask)(else: ) done");

  await button(page, "Add a node after Delay").waitFor();
  const to = (await button(page, "Add a node after ask").boundingBox())!;
  await card(page, "delay").hover();
  await page.mouse.down();
  await page.mouse.move(to.x + to.width / 2, to.y + to.height / 2 + 20, { steps: 20 });
  await page.mouse.up();
  await graph(server).toBe("total large(then: ask delay)(else: ) done");

  await card(page, "total").click();
  await page.keyboard.press("Control+d");
  await card(page, "total_2").and(page.locator("[aria-pressed=true]")).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Delete");
  await page.getByLabel("Keep then, with 2 nodes").check();
  await confirm(page, "Delete");
  await graph(server).toBe("total total_2 ask delay done");

  for (let i = 0; i < 5; i++) await page.keyboard.press("Control+z");
  await graph(server).toBe("total large(then: ask) done");
  await button(page, "Redo").click();
  await graph(server).toBe("total large(then: ask)(else: delay) done");
});

test("problems show on their nodes and fields, and references follow a key", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await card(page, "total").click();
  await page.getByRole("tab", { name: "Options" }).click();
  await field(page, "Time limit").fill("5");
  await page.getByRole("alert").getByText("needs a unit").waitFor();
  await page.getByText("Not saved").waitFor();
  await field(page, "Time limit").fill("90s");
  await field(page, "Key").fill("sum");
  await page.keyboard.press("Enter");
  await node(server, 0).toMatchObject({ key: "sum", timeout: "1m30s" });
  await node(server, 2).toMatchObject({ config: { value: "<<jobsMapByNodeKey.sum>>" } });

  await card(page, "sum").and(page.locator("[aria-pressed=true]")).waitFor();
  await button(page, "Delete").click();
  await card(page, "done").getByText("No node has the key sum").waitFor();
  await button(page, "Publish").click();
  await page
    .getByRole("complementary", { name: "large" })
    .getByRole("alert")
    .getByText("No node has the key sum")
    .waitFor();
  await screenshot(page, "editor-problems");
});

test("a form keeps every digit, and takes fields by name", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await card(page, "done").click();
  await button(page, "Fields").click();
  await button(page, "Add a field to Value").click();
  await page.keyboard.type("id");
  await field(page, "id").fill("9007199254740993");
  await button(page, "Add a field to Value").click();
  await page.keyboard.type("qty");
  await pick(page, "qty", "input.qty");
  await button(page, "YAML").click();
  await expect
    .poll(() => field(page, "The workflow as YAML").innerText())
    .toMatch(/id: 9007199254740993\s+qty: .?<<input.qty>>/);
});

test("the YAML view saves what is sound, and names the line of what is not", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  async function retype(file: string) {
    await field(page, "The workflow as YAML").press("Control+a");
    await page.keyboard.insertText(file);
  }
  await button(page, "YAML").click();
  await retype("key: order\nnodes:\n  - {key: only, type: end, colour: red}");
  await page.getByText(/Line 3: .*Unknown field colour/).waitFor();
  await screenshot(page, "editor-yaml");
  await graph(server).toBe("total large(then: ask) done");
  await retype("key: order\nnodes:\n  - {key: only, type: end}");
  await button(page, "Graph").click();
  await card(page, "only").waitFor();
  await graph(server).toBe("only");
});

test("a draft is run with mocks and a node is tested, and nothing is stored", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await button(page, "Test").click();
  await field(page, "Qty").fill("12");
  await button(page, "Run the draft").click();
  await status(page, "Completed").waitFor();
  await page.getByRole("region", { name: "Output" }).getByText("120").waitFor();
  await screenshot(page, "editor-trial");

  await page.getByRole("combobox", { name: "ask" }).selectOption("Fails");
  await button(page, "Run the draft").click();
  await button(page, "ask, Failed").waitFor();

  await card(page, "total").click();
  await field(page, "input.qty").fill("7");
  await button(page, "Test this node").click();
  await page.getByRole("region", { name: "This test" }).getByText("70", { exact: true }).waitFor();
  expect(await server.call("GET", "/v1/executions")).toMatchObject({ items: [] });
});

test("a trigger is added, published, compared and rolled back", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await button(page, "Add a trigger").click();
  await page.getByRole("menuitem", { name: "Event" }).click();
  await field(page, "Event name").fill("order.created");
  await button(page, "Publish").click();
  await page.getByRole("dialog").getByText("order.created").waitFor();
  await confirm(page, "Publish");
  await page.getByText("Version 2", { exact: true }).waitFor();

  await chooseFromMenu(page, "Versions");
  await button(page, /^Version 1/).click();
  await page.getByRole("deletion").getByText("order.created").waitFor();
  await screenshot(page, "editor-versions");
  await confirm(page, "Roll back to version 1");
  await card(page, "").getByText("By hand").waitFor();
  expect(await server.call("GET", "/v1/workflows/order")).toMatchObject({ version: 3 });
  expect((await saved(server)()).triggers).toBeUndefined();
});

test("two people cannot overwrite each other unnoticed", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  const retitle = async (title: string) =>
    server.call(
      "PUT",
      `/v1/workflows/order/draft?revision=${(await draftOf(server, "order")).revision}`,
      `${order}\ntitle: ${title}`,
    );
  await card(page, "total").click();
  await retitle("Theirs");
  await page.getByText("You now see their changes").waitFor();
  await page.getByRole("heading", { name: "Theirs" }).waitFor();

  // They are quicker than the next save.
  await page.route(
    (url) => url.searchParams.has("revision"),
    (route) => retitle("Quicker").then(() => route.continue()),
    { times: 1 },
  );
  await field(page, "Node name").fill("Mine");
  await page.getByText("your last change is not saved").waitFor();
  expect(await saved(server)()).toMatchObject({ title: "Quicker" });
  await screenshot(page, "editor-conflict");
  await button(page, "Overwrite with mine").click();
  await node(server, 0).toMatchObject({ title: "Mine" });
});

test("a viewer sees the forms and can change nothing", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order", await server.addUser("Vera", "viewer"));
  await card(page, "total").click();
  await field(page, "Expression").getByText("Input › qty").waitFor();
  await page.keyboard.press("Delete");
  await field(page, "Expression").pressSequentially("more");
  expect(await field(page, "Expression").innerText()).toBe("input.qty * 10");
  expect(await field(page, "Node name").isDisabled()).toBe(true);
  expect(await button(page, /^(Add a node|Publish|Run|Test|Undo|Delete)/).count()).toBe(0);
});

test("of 300 nodes only those in view are drawn, and any is found and edited", async ({ server, open }) => {
  const nodes = Array.from({ length: 300 }, (_, i) => ({
    key: `step${i}`,
    type: "calculation",
    config: { expression: "1" },
  }));
  await server.publish("order", JSON.stringify({ key: "order", nodes }));
  const page = await open("/workflows/order");
  await button(page, "Find a node").click();
  await page.keyboard.type("step287");
  await page.keyboard.press("Enter");
  await card(page, "step287").waitFor();
  await field(page, "Expression").fill("2 + 2");
  await node(server, 287).toMatchObject({ config: { expression: "2 + 2" } });
  expect(await page.locator("[data-node]").count()).toBeLessThan(20);
});

test("a disabled workflow says so, and is enabled from the editor", async ({ server, open }) => {
  await server.publish("order", order);
  await server.call("POST", "/v1/workflows/order/disable");
  const page = await open("/workflows/order");
  await button(page, "Enable").click();
  await page.getByText("This workflow is disabled").waitFor({ state: "detached" });
  expect(await server.call("GET", "/v1/workflows/order")).toMatchObject({ enabled: true });
});

test("on a phone a test run opens at its input, and says how to get past a wait", async ({ server, open }) => {
  const nodes = ["a", "b", "c", "d", "e", "f"].map((key) => ({ key, type: "callback" }));
  await server.publish("order", JSON.stringify({ key: "order", nodes }));
  const page = await open("/workflows/order");
  await page.setViewportSize(narrow);
  await button(page, "Test").click();
  await button(page, "Add a field to Any value").waitFor();
  expect(await page.locator(".bench-panel-body").evaluate((body) => body.scrollTop)).toBe(0);
  await button(page, "Run the draft").click();
  await page.getByText("answer or mock the node above").waitFor();
});

test("the keyboard keeps its place when a node is added, or is not", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  const focused = page.locator(":focus");
  const add = button(page, "Add a node at the start");
  await add.press("Enter");
  await page.getByPlaceholder("Search node types").press("Escape");
  await add.and(focused).waitFor();
  await add.press("Enter");
  await page.getByPlaceholder("Search node types").fill("Delay");
  await page.keyboard.press("Enter");
  await page.getByRole("complementary", { name: "Delay" }).and(focused).waitFor();
});

test("a test run answers an approval, whose branches then run", async ({ server, open }) => {
  await server.addUser("Ada", "task-only");
  const say = (name: string, value: string) =>
    `{name: ${name}, nodes: [{key: on_${name}, type: output, config: {value: "${value}"}}]}`;
  await server.publish(
    "order",
    `key: order
nodes:
  - key: review
    type: approval
    config: {assignees: ada@example.com, deadline: 3d, continueOn: [expired], schema: {properties: {limit: {type: integer}}}}
    branches: [${say("approved", "up to <<jobsMapByNodeKey.review.values.limit>>")}, ${say("expired", "too late")}]`,
  );
  const page = await open("/workflows/order");
  const output = page.getByRole("region", { name: "Output" });
  await button(page, "Test").click();
  await page.getByRole("combobox", { name: "review" }).selectOption("Is answered");
  await field(page, "Limit").fill("40");
  await button(page, "Run the draft").click();
  await output.getByText("up to 40").waitFor();
  await screenshot(page, "editor-answer");
  await page.getByRole("combobox", { name: "review" }).selectOption("Runs out of time");
  await button(page, "Run the draft").click();
  await output.getByText("too late").waitFor();
});

test("a field that takes only text offers no other way to write it", async ({ server, open }) => {
  await server.publish("order", order);
  const page = await open("/workflows/order");
  await card(page, "ask").click();
  await page.getByLabel("How to write Body").waitFor();
  await field(page, "Method").waitFor();
  expect(await page.getByLabel("How to write Method").count()).toBe(0);
});

test("an edited input form keeps its order, and is run from its first field", async ({ server, open }) => {
  await server.publish(
    "order",
    "{key: order, input: {properties: {zone: {type: string}, area: {type: number}}}, nodes: []}",
  );
  const page = await open("/workflows/order");
  await button(page, "Start").click();
  await field(page, "Name 2 in Input").fill("acres");
  await expect.poll(async () => JSON.stringify((await saved(server)()).input)).toMatch(/"zone".*"acres"/);
  await page.goto("/workflows");
  await button(page, "Actions for order").click();
  await page.getByRole("menuitem", { name: "Run" }).click();
  await field(page, "Zone").and(page.locator(":focus")).waitFor();
  await field(page, "Area").fill("wide");
  await confirm(page, "Run");
  await page.getByText("This must be a number, not text").waitFor();
});

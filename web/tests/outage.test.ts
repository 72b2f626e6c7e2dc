import { expect } from "vitest";
import { button, card, draftOf, field, signIn, status } from "./editing";
import { screenshot, test } from "./harness";

const wait = "{key: wait, nodes: [{key: first, type: signal, config: {name: go}}]}";

test("a live page says so while the server is down, and then goes on", async ({ server, open }) => {
  await server.publish("wait", wait);
  const { id } = await server.start("wait");
  const page = await open(`/executions/${id}`);
  const notice = page.getByRole("alert").getByText("The server is not answering");
  await button(page, "first, Waiting").waitFor();
  await server.whileDown(async () => {
    await notice.waitFor();
    await screenshot(page, "outage");
  });
  await notice.waitFor({ state: "detached" });
  await server.call("POST", `/v1/executions/${id}/signals/go`, {});
  await status(page, "Completed").waitFor();
});

test("edits that were left while the server was down are saved on return", async ({ server, open }) => {
  await server.publish("wait", wait);
  const page = await open("/workflows/wait");
  await card(page, "first").click();
  await server.whileDown(async () => {
    await field(page, "Node name").fill("Kept");
    await page.getByRole("link", { name: "Executions" }).click();
    await page.getByText("Open the workflow again").waitFor();
  });
  await page.goBack();
  await expect.poll(async () => (await draftOf(server, "wait")).definition.nodes[0]?.title).toBe("Kept");
});

test("edits outlast a sign-in that ends, for the same person alone", async ({ server, open }) => {
  await server.publish("wait", wait);
  const [ada, bo] = [await server.addUser("Ada", "editor"), await server.addUser("Bo", "editor")];
  const page = await open("/workflows/wait", ada);
  async function editSignedOut(name: string) {
    await card(page, "first").click();
    await field(page, "Node name").fill("Before");
    await page.getByText("Saved. Version 1 is live").waitFor();
    await page.context().clearCookies();
    await field(page, "Node name").fill(name);
    await page.getByText("You are no longer signed in").first().waitFor();
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))");
  }
  await editSignedOut("By Ada");
  await signIn(page, ada.email);
  await expect.poll(async () => (await draftOf(server, "wait")).definition.nodes[0]?.title).toBe("By Ada");

  await editSignedOut("Not for Bo");
  await signIn(page, bo.email);
  await card(page, "first").getByText("Before").waitFor();
});

test("a page whose code cannot be fetched says why", async ({ server, open }) => {
  await server.publish("wait", wait);
  const page = await open("/workflows");
  const link = page.getByRole("link", { name: "wait" });
  await link.waitFor();
  await server.whileDown(async () => {
    await link.click();
    await page.getByText("cannot be reached, or has been upgraded").waitFor();
  });
});

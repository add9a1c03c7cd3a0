// The invoice apps by themselves, under a real mouse and keyboard: what the tests of tools on them take for granted.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startInvoiceServer } from "../../examples/invoice-server.js";
import { ACCOUNT, serveDemo } from "../../examples/serve-demo.js";
import { DEMO_FOLDER } from "../support/browser.js";
import { INVOICE_APPS, useInvoiceStage } from "../support/invoices/stage.js";
import { until } from "../support/programs.js";

const stage = useInvoiceStage({ hubArgs: ["--static", DEMO_FOLDER] });

const shows = (page, id, field, value) => until(async () => (await page.shown()).find((record) => record.id === id)?.[field] === value);

for (const app of INVOICE_APPS) {
  describe(`the ${app} app`, () => {
    test("turns a page and saves edits, which outlast a reload", async (t) => {
      const page = await stage.openInvoices(t, app);
      const { server } = page;
      await page.locator(".ant-pagination-next, .btn-next").click();
      await page.typeInto(52, "amount", "5.5");
      await shows(page, 52, "amount", "5.50");
      const status = server.find(99).status === "void" ? "paid" : "void";
      await page.typeInto(99, "status", status);
      await until(() => server.find(99).status === status);
      assert.deepEqual([server.find(52).amount, server.writes().length], ["5.50", 2]);

      await page.reloadAttached();
      await page.locator(".ant-pagination-next, .btn-next").click();
      await shows(page, 52, "amount", "5.50");
      assert.deepEqual([await page.shown(), page.crashes], [server.data.slice(50, 100), []]);
    });

    test("takes a refused edit back, and says why", async (t) => {
      const page = await stage.openInvoices(t, app, { sameOrigin: true });
      const before = structuredClone(page.server.data);
      for (const [id, reason] of [[7, "INV-00007 is in a closed period"], [8, "INV-00008 would exceed the credit limit"]]) {
        const saving = page.server.hold();
        await page.typeInto(id, "amount", "60000");
        await until(() => saving.held.length > 0);
        await shows(page, id, "amount", "60000");
        saving.release();
        await until(async () => (await page.toasts()).some((toast) => toast.includes(reason)));
        await shows(page, id, "amount", before[id - 1].amount);
      }
      assert.deepEqual([page.server.data, page.server.writes().map(({ status }) => status), page.crashes], [before, [409, 200], []]);
    });
  });
}

test("the React app clamps a quantity, and leaves sorting to the server", async (t) => {
  const page = await stage.openInvoices(t, "react");
  await page.typeInto(1, "qty", "250");
  await shows(page, 1, "qty", 100);
  await until(() => page.server.find(1).qty === 100);

  const sortButton = await page.onTable((table) => {
    const [icon, canvas] = [table.scenegraph.getCell(3, 0).find((node) => node.attribute.funcType === "sort", true), table.canvas.getBoundingClientRect()];
    return [canvas.left + icon.globalAABBBounds.x1 + 8, canvas.top + icon.globalAABBBounds.y1 + 8];
  });
  for (const sign of [1, -1]) {
    const expected = page.server.data.toSorted((a, b) => sign * (a.amount - b.amount)).slice(0, 50);
    await page.mouse.click(...sortButton);
    await shows(page, expected[0].id, "amount", expected[0].amount);
    assert.deepEqual(await page.shown(), expected);
  }
});

describe("the demo's page", () => {
  test("says how to start the API while that is not running", async (t) => {
    const { port, stop } = await startInvoiceServer();
    stop();
    const page = await stage.visit(`${stage.hub.url}/invoices.html?api=${port}#token=${stage.hub.pageToken}`, t);
    await page.getByText("node examples/invoice-server.js").waitFor();
    t.after((await startInvoiceServer({ port })).stop);
    await page.getByRole("button", { name: "Try again" }).click();
    await page.getByText("1-50 of 5,000 invoices").waitFor();
    assert.deepEqual(page.crashes, []);
  });

  test("gets its invoices from serve-demo.js, once signed in", async (t) => {
    const demo = await serveDemo();
    t.after(demo.stop);
    const page = await stage.visit(demo.url, t);
    const list = await fetch(new URL("/api/invoices", demo.url));
    assert.equal(list.status, 401);
    await page.request.post(new URL("/sign-in", demo.url).href, { form: ACCOUNT });
    await page.goto(new URL("/invoices.html", demo.url).href);
    await page.getByText("1-50 of 5,000 invoices").waitFor();
  });
});

// The ways in which apps save. In each, the reply agrees with the server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useStage } from "../support/browser.js";
import { historyOf, keysOf, refusal } from "../support/invoices/ledger.js";
import { until } from "../support/programs.js";
import { answer, itemsOf, openSmallApp } from "../support/small-app.js";

const stage = useStage();

const setNote = (ids, note = "new") => [`UPDATE t1 SET note = '${note}' WHERE id IN (${ids})`, ids.length];
const idIn = (path) => Number(path.match(/\d+/)[0]);

/** `save` runs in the page after each edit. `write(request, store)` is the server's side of it. */
async function open(t, save, write, { items = itemsOf(4), attach } = {}) {
  const store = (id, patch) => Object.assign(items[id - 1], patch);
  const start = `async () => window.showGrid(await window.load("/api/items"), ${save})`;
  const page = await openSmallApp(stage, t, (request) => (request.method === "GET" ? items : write(request, store)), start, { attach });
  return Object.assign(page, { saved: () => items.filter(({ note }) => note !== "old").map(({ id }) => id) });
}

const put = ({ id }, patch) => window.send("PUT", `/api/items/${id}`, patch);

for (const [style, save, write] of [
  [
    "a 200 with a code of 500",
    ({ id }, patch) => window.send("PUT", `/api/items/${id}`, patch).then((response) => response.json()),
    ({ path, body }, store) => (idIn(path) === 2 ? { code: 500, msg: "Locked" } : { code: 200, data: store(idIn(path), body) }),
  ],
  [
    "one batch, and a list of errors",
    ({ id }, patch) => (window.queue ??= []).push({ id, ...patch }) === 1 && setTimeout(() => window.send("POST", "/api/batch", window.queue.splice(0)), 50),
    ({ body }, store) => ({
      updated: body.filter(({ id }) => id !== 2).map((item) => store(item.id, item).id),
      errors: body.filter(({ id }) => id === 2).map(({ id }) => ({ id, message: "Locked" })),
    }),
  ],
  [
    "a Request object",
    ({ id }, patch) => fetch(new Request("/api/update", { method: "POST", body: JSON.stringify({ id, ...patch }) })),
    ({ body }, store) => (body.id === 2 ? answer(409, { message: "Locked" }) : store(body.id, body)),
  ],
  [
    "a slow queue with toasts",
    ({ id }, patch, putBack) => {
      window.queue = Promise.resolve(window.queue && window.queue.then(() => window.delay(1050))).then(async () => {
        if ((await window.send("PUT", `/api/items/${id}`, patch)).ok) window.showToast("Saved");
        else putBack();
      });
    },
    ({ path, body }, store) => (idIn(path) === 2 ? answer(409, { message: "Locked" }) : store(idIn(path), body)),
  ],
]) {
  test(`with ${style}, the one refused record is told from the others`, async (t) => {
    const page = await open(t, save, write);
    const { details } = await refusal(page.edit(...setNote([1, 2, 3]), { wait_ms: 20_000 }), "partly_applied");
    assert.deepEqual([keysOf(details.kept), details.rejected, page.saved()], [[1, 3], [{ key: 2, field: "note", message: "Locked" }], [1, 3]]);
  });
}

for (const [style, save] of [
  ["in silence", async ({ id }, patch) => { while (!(await window.send("PUT", `/api/items/${id}`, patch)).ok) await window.delay(300); }],
  ["after a toast", async ({ id }, patch) => { while (!(await window.send("PUT", `/api/items/${id}`, patch)).ok) await window.delay(window.showToast("Retrying") ?? 1100); }],
]) {
  test(`a save that is tried again ${style} is kept`, async (t) => {
    const tried = new Set();
    const page = await open(t, save, ({ path, body }, store) => (tried.has(path) ? store(idIn(path), body) : answer(503, void tried.add(path))));
    const { updated, settled } = await page.edit(...setNote([2]), { wait_ms: 20_000 });
    assert.deepEqual([updated, settled, page.saved()], [1, undefined, [2]]);
  });
}

test("an app that shows the old value until it has loaded its rows again is waited for, and quoted", async (t) => {
  async function save({ id }, patch, putBack) {
    putBack();
    await window.send("PUT", `/api/items/${id}`, patch);
    window.showToast("Saved");
    setTimeout(async () => app.table.setRecords(await window.load("/api/items")), 500);
  }
  const page = await open(t, save, ({ path, body }, store) => ({ ok: Boolean(store(idIn(path), body)) }));
  const { updated, messages } = await page.edit(...setNote([2]), { wait_ms: 20_000 });
  assert.deepEqual([updated, messages, page.saved()], [1, ["Saved"], [2]]);
  await page.undo();
  assert.deepEqual(page.saved(), []);
});

test("an animation that goes on after the answer does not make a refusal pending", async (t) => {
  async function save({ id }, patch, putBack) {
    await window.send("PUT", `/api/items/${id}`, patch);
    putBack();
    for (let step = 0; ; step++) await window.delay(50 + (step % 100));
  }
  const page = await open(t, save, () => answer(409, { message: "Locked" }));
  assert.match((await refusal(page.edit(...setNote([2]), { wait_ms: 4000 }), "rejected")).message, /Locked/);
});

test("a save that ends on the sign-in page is rejected", async (t) => {
  const page = await open(t, put, () => answer(303, {}, { location: "/login" }));
  assert.match((await refusal(page.edit(...setNote([2])), "rejected")).message, /sign-in page/);
});

test("a save that stamps all its records is read back, and can be undone", async (t) => {
  async function save({ id }, patch) {
    await window.send("PUT", `/api/items/${id}`, patch);
    app.table.setRecords(await window.load("/api/items"));
  }
  const page = await open(t, save, ({ path, body }, store) => store(idIn(path), { ...body, by: "agent" }), { items: itemsOf(3, () => ({ by: "import" })) });
  assert.doesNotMatch(String((await page.edit(...setNote([1, 2, 3]))).notes), /could not be read back/);
  await page.undo();
  assert.deepEqual(page.saved(), []);
});

for (const keeps of ["first", "second"]) {
  test(`of two pending edits of one cell, history has the ${keeps}, which the server kept`, async (t) => {
    const held = [];
    const save = async (record, patch, putBack) => (await window.send("PUT", `/api/items/${record.id}`, patch)).ok || (record.note === patch.note && putBack());
    const page = await open(t, save, async ({ path, body }, store) => {
      await new Promise((release) => held.push(release));
      return body.note === keeps ? store(idIn(path), body) : answer(409);
    });
    for (const note of ["first", "second"]) await page.edit(...setNote([2], note), { wait_ms: 1 });
    await until(() => held.length === 2);
    held.forEach((release) => release());
    await until(async () => (await historyOf(page)).every(({ state }) => state !== "pending"));
    const applied = (await historyOf(page)).filter(({ state }) => state === "applied").map(({ edit }) => edit);
    assert.deepEqual(applied, [keeps === "first" ? "e1" : "e2"]);
  });
}

test("a masked value in a save's address is not quoted", async (t) => {
  const items = itemsOf(3, (index) => ({ ssn: `123-45-678${index}` }));
  const page = await open(t, ({ ssn }, patch) => window.send("PUT", `/api/people/${ssn}`, patch), () => answer(500), { items, attach: { mask: ["ssn"] } });
  const { message, details } = await refusal(page.edit(...setNote([2])), "rejected");
  assert.match(message, /A PUT request answered 500/);
  assert.doesNotMatch(JSON.stringify([message, details]), /123-45/);
});

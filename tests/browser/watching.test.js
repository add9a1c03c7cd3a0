// Settling, ui_wait and ui_events.
/* global put, toast */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { useStage } from "../support/browser.js";
import { freePort, until } from "../support/programs.js";
import { openAnswering } from "../support/watching.js";

const stage = useStage();

describe("an action", () => {
  test("waits for the requests that it started", async (t) => {
    const page = await openAnswering(stage, t);
    await page.route("**/slow", (route) => delay(400).then(() => route.fulfill({ body: "Stored" })));
    assert.deepEqual(await page.caused(async () => toast(await (await fetch("/slow")).text())), ["toast: Stored"]);
    const viaXhr = () => {
      const xhr = Object.assign(new XMLHttpRequest(), { onload: () => toast(xhr.responseText) });
      xhr.open("POST", "/slow");
      xhr.send();
    };
    assert.deepEqual(await page.caused(viaXhr), ["toast: Stored"]);
  });

  test("names a request that never ends, which is not held against the next action", async (t) => {
    const page = await openAnswering(stage, t);
    await page.route("**/stuck*", () => {});
    const { settled, pending } = await page.act(() => void fetch("/stuck?key=secret"));
    assert.deepEqual([settled, pending], [false, `GET http://127.0.0.1:${stage.site.port}/stuck`]);
    assert.equal((await page.act(() => {})).settled, undefined);
  });

  test("gives up on a page that changes in ever new places", async (t) => {
    const page = await openAnswering(stage, t);
    const grow = () => {
      let tip = put("<i></i>");
      const step = () => (tip = tip.appendChild(document.createElement("i"))) && requestAnimationFrame(step);
      step();
    };
    const { settled, pending } = await page.act(grow);
    assert.deepEqual([settled, pending], [false, "changes to the page"]);
  });

  test("settles in a page with a clock, a spinner and a poll", async (t) => {
    const page = await openAnswering(stage, t, "<p id=clock></p><p id=spinner>*</p>");
    await page.evaluate(() => {
      const { clock, spinner } = window;
      setInterval(() => (clock.innerHTML = `<b>${performance.now()}</b>`), 10);
      spinner.animate({ opacity: [0, 1] }, { duration: 300, iterations: Infinity });
      const spin = (now) => {
        spinner.style.rotate = `${now}deg`;
        requestAnimationFrame(spin);
      };
      const poll = () => fetch(`/0.html?${Math.random()}`).then(() => setTimeout(poll, 20 + Math.random() * 20));
      spin(0);
      poll();
    });
    const { settled, overlays } = await page.act(() => setTimeout(toast, 150, "Saved"));
    assert.deepEqual([settled, overlays.length], [undefined, 1]);
  });
});

describe("ui_wait", () => {
  const holds = (page, args) =>
    page.call("ui_wait", { timeout_ms: 0, ...args }).then(({ met }) => met, (error) => (assert.equal(error.code, "timeout", error.message), false));

  test("sees what a person could, in frames and shadow roots too", async (t) => {
    const page = await openAnswering(stage, t, `<p class=seen>Order <b>SAVED</b></p><div style="display:contents"><i>Boxless</i></div>
      <p class=unseen hidden>Secret</p><p class=unseen style="opacity:0">Faded</p><p class=unseen style="visibility:hidden">Blank</p>
      <iframe srcdoc="<p class=framed>Framed"></iframe><iframe hidden srcdoc="<p class=unseen>Backstage"></iframe>
      <div><template shadowrootmode=open><p class=shadowed>Shadowed</p></template></div>`);
    for (const text of ["order  saved", "Boxless", "Framed", "Shadowed"]) assert.equal(await holds(page, { text }), true, text);
    for (const text of ["Secret", "Faded", "Blank", "Backstage", "click_cell"]) assert.equal(await holds(page, { text }), false, text);
    for (const css of [".seen", ".framed", ".shadowed"]) assert.equal(await holds(page, { css }), true, css);
    assert.deepEqual([await holds(page, { css: ".unseen", gone: true }), await holds(page, { css: ".seen", gone: true })], [true, false]);
    assert.deepEqual([await holds(page, { css: ".seen", text: "saved" }), await holds(page, { css: ".seen", text: "Framed" })], [true, false]);
  });

  test("takes any row as a yes, but for a lone value that says no", async (t) => {
    const page = await openAnswering(stage, t);
    const cases = { "count(*) FROM t1": true, "count(*) FROM t1 WHERE n > 99": false, "* FROM t1 WHERE n > 99": false, "0, 0": true, "n = 50 FROM t1": true, NULL: false };
    for (const [select, expected] of Object.entries(cases)) assert.equal(await holds(page, { sql: `SELECT ${select}` }), expected, select);
    assert.equal(await holds(page, { sql: "SELECT 1 FROM t9", gone: true }), false, "a missing table proves nothing");
    await assert.rejects(page.call("ui_wait", { sql: "SELECT nope FROM t1" }), { code: "sql_error" });
  });

  test("lets the call through that it is waiting for", async (t) => {
    const page = await openAnswering(stage, t);
    await page.evaluate(() => window.VTableBridge.attachBridge({ onCall: ({ tool }) => (window.called = tool) }));
    const waiting = page.call("ui_wait", { sql: "SELECT 1 FROM t1 WHERE n = 7", timeout_ms: 15000 });
    await page.waitForFunction(() => window.called === "ui_wait");
    await page.edit("UPDATE t1 SET n = 7 WHERE id = 'a'", 1);
    assert.equal((await waiting).met, true);
  });

  test("says what was there instead, and refuses what it can't wait for", async (t) => {
    const page = await openAnswering(stage, t, "<p>Saved 2 rows</p><p class=error hidden></p><script>toast('Out of stock')</script>");
    const fails = (args, code, message) => assert.rejects(page.call("ui_wait", { timeout_ms: 50, ...args }), { code, message });
    await fails({ text: "Saved 3 rows" }, "timeout", /nearest is "Saved 2 rows".*toast "Out of stock"/);
    await fails({ css: ".error" }, "timeout", /1 hidden and 0 visible/);
    await fails({ sql: "SELECT count(*) FROM t1", gone: true }, "timeout", /returns \[5\]/);
    for (const args of [{}, { text: " " }, { css: "p >" }, { text: "a", sql: "SELECT 1" }, { text: "a", timeout_ms: 25001 }]) await fails(args, "bad_arguments", /./);
  });
});

describe("ui_events", () => {
  const eventsOf = (page, kind, count) =>
    until(async () => {
      const { events } = await page.call("ui_events", { kind });
      return events.length >= count && events;
    });

  test("has warnings, errors and uncaught errors, which still reach the console", async (t) => {
    const page = await openAnswering(stage, t, "<iframe name=module srcdoc=x></iframe><input type=password value=hunter2>");
    await page.evaluate(() => {
      console.log("chatter");
      console.warn("%c%s of %d", "color:red", "one", 2, { headers: { token: "secret" } }, Object.create(null), Symbol("s"));
      window.frames.module.console.error(new TypeError("hunter2 refused by /login?key=secret"));
      put("<script>Promise.reject(new Error('forgotten')); throw new RangeError('thrown')</script>");
    });
    assert.deepEqual((await eventsOf(page, "console", 4)).map(({ level, text, frame }) => [level, text, frame]), [
      ["warning", "one of 2 [object] [object] Symbol(s)", undefined],
      ["error", "TypeError: *** refused by /login", "module"],
      ["uncaught", "RangeError: thrown", undefined],
      ["uncaught", "Error: forgotten", undefined],
    ]);
    assert.ok(page.logs.some((line) => line.includes("hunter2 refused")));
  });

  test("has failed requests without their secrets, and the app sees them as ever", async (t) => {
    const page = await openAnswering(stage, t, "<iframe name=module srcdoc=x></iframe>");
    await page.route("**/cut", (route) => route.abort());
    const seen = await page.evaluate(async () => {
      const outcome = (request) => request.then(({ status }) => status, ({ name }) => name);
      const seen = [fetch.name, await outcome(fetch("/0.html")), await outcome(fetch("/0.html", { signal: AbortSignal.abort() }))];
      seen.push(await outcome(fetch(new Request("/orders?token=secret", { method: "POST", body: "secret" }))));
      const xhr = new window.frames.module.XMLHttpRequest();
      xhr.open("put", "/stock#secret");
      await new Promise((onloadend) => Object.assign(xhr, { onloadend }).send("secret"));
      await new Promise((onerror) => Object.assign(put("<img src=/logo.png>"), { onerror }));
      try {
        xhr.send();
      } catch ({ name }) {
        seen.push(name);
      }
      return seen;
    });
    assert.deepEqual(seen, ["fetch", 200, "AbortError", 404, "InvalidStateError"]);
    await page.evaluate(() => void put("<script>fetch('/cut')</script>"));
    const events = await eventsOf(page, "network", 4);
    assert.deepEqual(events.map(({ method, url, status, error, frame }) => [method, url.replace(/.*:\d+/, ""), status ?? error, frame]), [
      ["POST", "/orders", 404, undefined],
      ["PUT", "/stock", 404, "module"],
      ["GET", "/logo.png", "did not load", undefined],
      ["GET", "/cut", "no response", undefined],
    ]);
    await until(() => page.crashes.includes("Failed to fetch"));
  });

  test("is bounded, and its cursor leads through every event once", async (t) => {
    const page = await openAnswering(stage, t);
    await page.evaluate(() => void toast("Kept"));
    await page.evaluate(() => Array.from({ length: 250 }, (_, n) => console.warn(n)));
    const pages = [await page.call("ui_events", { max_bytes: 2000 })];
    while (pages.at(-1).truncated) pages.push(await page.call("ui_events", { since: pages.at(-1).cursor, max_bytes: 2000 }));
    const texts = pages.flatMap(({ events }) => events).map(({ text, overlay }) => text ?? overlay.text);
    assert.deepEqual([pages[0].dropped, texts], [true, ["Kept", ...Array.from({ length: 200 }, (_, n) => String(n + 50))]]);
    const { cursor } = pages.at(-1);
    assert.deepEqual(await page.call("ui_events", { since: cursor }), { tab: page.tab, cursor, events: [] });
    await assert.rejects(page.call("ui_events", { since: cursor + 1 }), { code: "bad_arguments" });
  });

  test("leaves out the bridge's own troubles, and its hooks go with the last detach", async (t) => {
    const page = await stage.visit(stage.site.add(`<script src="${stage.hub.url}/bridge.js"></script>`), t);
    await page.evaluate(async (port) => {
      window.hooked = () => [fetch, console.error, XMLHttpRequest.prototype.send];
      window.originals = window.hooked();
      window.bridge = await window.VTableBridge.attachBridge({ url: `ws://127.0.0.1:${port}/bridge`, token: "any" });
      const inner = console.warn;
      console.warn = window.wrapper = (text) => inner(text);
    }, await freePort());
    await until(() => page.logs.some((line) => line.includes("no hub answers")));
    assert.deepEqual(await page.evaluate(async () => (await window.bridge.call("ui_events")).events), []);
    const restored = await page.evaluate(() => {
      const areOriginal = () => window.hooked().map((now, n) => now === window.originals[n]);
      const before = areOriginal();
      window.bridge.detach();
      console.warn("still works");
      return [before, areOriginal(), console.warn === window.wrapper];
    });
    assert.deepEqual(restored, [[false, false, false], [true, true, true], true]);
    await until(() => page.logs.includes("still works"));
  });
});

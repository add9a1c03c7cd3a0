// The `maskRegions` option. The hub's own browser is the one that can picture HTML, and copy and paste.

import assert from "node:assert/strict";
import { test } from "node:test";
import { APP_TAGS, DEMO_FOLDER, useStage } from "../support/browser.js";
import { withUi } from "../support/interacting.js";

const stage = useStage({ trusted: true, hubArgs: ["--static", DEMO_FOLDER] });

/** `show(secret)` puts the secret in each kind of place. */
const PAYSLIP = `${APP_TAGS}
  <style>#page .pay { transition: all 9s; background: white !important } aside { width: 500px; height: 160px } iframe { width: 200px; height: 50px }</style>
  <div id=page></div><div id=host></div><input aria-label=Note><div id=grid class=pay></div>
  <script>
    host.attachShadow({ mode: "open" });
    function show(secret, name = "Al") {
      page.innerHTML = \`<h1>Payslip of \${name}: <span class=pay>\${secret}</span> net</h1>
        <aside class=pay title=\${secret}><h2>Salary \${secret}</h2><input id=amount aria-label=\${secret} value=\${secret}><button>Raise \${secret}</button>
          <input id=tick type=checkbox><iframe name=inner srcdoc="<title>\${secret}</title><button>\${secret}</button>"></iframe>
          <b style="position: fixed; right: 0; top: 0; visibility: visible">\${secret}</b></aside>
        <button id=pay>Pay <i class=pay style="display: contents">\${secret}</i> at once, to the usual account</button> <label for=tick>Tick</label>
        <select aria-label=Band><option class=pay>\${secret}</option><option selected>None</option></select>
        <iframe name=outer srcdoc="<h3>Bonus <span class=pay>\${secret}</span></h3>"></iframe>\`;
      host.innerHTML = "<u>" + secret + "</u>";
      host.shadowRoot.innerHTML = "<h3>Tax <span class=pay><slot></slot></span></h3>";
      pay.onclick = () => page.insertAdjacentHTML("beforeend", \`<p role=alert style="position: fixed; bottom: 0">Paid <b class=pay>\${secret}</b></p>\`);
      return Promise.all([...page.querySelectorAll("iframe")].map((frame) => new Promise((loaded) => (frame.onload = loaded))));
    }
    mount({ records: [{ id: "a", n: 731100 }] }, { parent: grid });
  </script>`;

test("a page with regions", async (t) => {
  const page = withUi(await stage.open(stage.site.add(PAYSLIP), t));
  await page.evaluate(() => window.show(731100));
  const { ref } = await page.control("Raise 731100");
  const attach = (maskRegions) => page.evaluate((maskRegions) => window.VTableBridge.attachBridge({ maskRegions, badge: false }).then(() => "attached", (error) => error.message), maskRegions);
  const failure = (call) => call.then((result) => assert.fail(JSON.stringify(result)), ({ code, message }) => `${code}: ${message}`);
  const wait = (args) => page.call("ui_wait", { timeout_ms: 0, ...args });
  const act = (action, args) => page.act(action, { timeout_ms: 0, ...args });

  await t.test("a mistake is refused, and what is valid holds", async () => {
    for (const option of [".pay", [".pay", "p >"], [7]]) assert.match(await attach(option), /takes `maskRegions` as an array of CSS selectors/);
    assert.equal(await page.control("Raise 731100"), undefined);
    assert.equal(await attach([]), "attached");
  });

  await t.test("no result and no error has what is in them", async () => {
    assert.deepEqual(await page.outline({ scope: "page" }), [
      ...["heading Payslip of Al: *** net", "button Pay *** at once, to the usual account", "combobox Band"],
      ...["heading Bonus ***", "heading Tax ***", "textbox Note"],
    ]);
    assert.equal((await page.act("click", { css: "#pay" })).overlays[0].text, "Paid ***");
    const said = [
      await page.snapshot(),
      await page.call("ui_events"),
      await page.call("vtable_meta").catch(String),
      await wait({ text: "Payslip of Al" }),
      ...(await Promise.all([{ text: "Salary 73110x" }, { text: "Payslip of Al: 9" }, { css: "body", text: "x1" }, { css: "#host", gone: true }, { css: "aside h2" }].map((args) => failure(wait(args))))),
      await failure(act("click", { role: "button", name: "Raise" })),
      await failure(act("click", { css: "button, input" })),
      await failure(act("click", { text: "Salary" })),
      await failure(act("select", { name: "Band", value: "Top" })),
      await failure(act("fill", { css: "#page", value: "1" })),
      await failure(page.snapshot({ frame: "inner" })),
    ];
    assert.doesNotMatch(JSON.stringify(said), /731100/);
    assert.match(said[4], /regions that the page masks/);
  });

  await t.test("a right guess is answered as a wrong one is", async () => {
    for (const ask of [(guess) => wait({ text: guess }), (guess) => act("click", { text: guess }), (guess) => wait({ css: `[value="${guess}"]` })]) {
      assert.equal((await failure(ask("731100"))).replace("731100", "958800"), await failure(ask("958800")));
    }
    for (const args of [{ xpath: "//h1[contains(., '73')]" }, { css: "#page:has([value^='73'])" }]) assert.match(await failure(act("hover", args)), /^denied/);
    assert.match(await failure(page.rows("SELECT * FROM t1")), /region that the page masks/);
  });

  await t.test("nothing in them is pressed, typed in or copied", async () => {
    assert.match(await failure(act("click", { ref })), /^denied/);
    assert.match(await failure(act("click", { text: "Tick" })), /^denied/);
    await page.locator("#amount").focus();
    assert.match(await failure(act("press", { value: "1" })), /^denied/);
    assert.doesNotMatch(JSON.stringify(await act("press", { value: "Tab" })), /731100/);
    await act("press", { css: "#pay", value: "Control+A" });
    assert.match(await failure(act("press", { value: "Control+C" })), /^denied/);
    assert.deepEqual([await page.inputValue("#amount"), await page.isChecked("#tick")], ["731100", false]);
    await page.evaluate(() => getSelection().removeAllRanges());
    await page.mouse.move(0, 0);
  });

  await t.test("a picture is the same whatever is in them, or there is none", async () => {
    const take = async (...shown) => {
      await page.evaluate((shown) => window.show(...shown), shown);
      return page.call("ui_screenshot", { max_bytes: 900_000 });
    };
    const [first, second, renamed] = [await take(732200), await take(958800), await take(958800, "Bo")];
    assert.deepEqual([second.digest === first.digest, renamed.digest === first.digest], [true, false]);
    const left = () => [document.adoptedStyleSheets.length, getComputedStyle(document.querySelector("aside h2")).opacity];
    assert.deepEqual(await page.evaluate(left), [0, "1"]);
    await page.evaluate(() => document.querySelector("aside").style.setProperty("filter", "none", "important"));
    assert.match(await failure(page.call("ui_screenshot")), /^denied: No picture was taken/);
  });
  assert.deepEqual(page.crashes, []);
});

test("the script tag takes a list of selectors", async (t) => {
  const tag = `<script src="${stage.hub.url}/bridge.js" data-mask-regions="#a, :is(#b, #c)"></script>`;
  const page = withUi(await stage.open(stage.site.add(`${tag}<h1 id=a>A</h1><h1 id=c>C</h1><h1>D</h1>`), t));
  assert.deepEqual(await page.outline(), ["heading D"]);
});

test("a document and a workbook in a region are out of reach", async (t) => {
  const page = await stage.openReport(t);
  await page.evaluate(() => window.VTableBridge.attachBridge({ maskRegions: ["#doc blockquote", "#sheet"] }));
  for (const tool of ["doc_read", "sheet_read"]) await assert.rejects(page.call(tool), { code: "denied", message: /masked/ });
  await assert.rejects(page.rows("SELECT * FROM Targets"), { message: /no such table|no table/i });
});

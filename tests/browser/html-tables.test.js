// Plain HTML tables and ARIA grids: what is listed, how it reads, clicks, and the page's plain text.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { bridgeTag, useStage } from "../support/browser.js";

const stage = useStage();
let page;

const cells = (tag, line) => line.split("|").map((cell) => (cell.startsWith("<t") ? cell : `<${tag}>${cell}`)).join("");
const rows = (...lines) => lines.map((line) => (line.startsWith("<tr") ? line : `<tr>${cells("td", line)}`)).join("");
const table = (header, ...lines) => `<table><thead><tr>${cells("th", header)}<tbody>${rows(...lines)}</table>`;

/** Returns `vtable_meta`'s reply, and the name of its first table as `h`. */
async function put(html, script) {
  await page.evaluate((html) => void (document.getElementById("app").innerHTML = html), html);
  if (script) await page.evaluate(script);
  const meta = await page.call("vtable_meta");
  return { ...meta, h: meta.tables[0]?.table, said: meta.notes?.join(" ") ?? "", fields: meta.tables[0]?.columns?.map(({ field }) => field) };
}

describe("HTML tables", () => {
  before(async () => (page = await stage.attach(stage.site.add(`<div id=app></div>${bridgeTag(stage.hub)}`))));
  after(() => assert.deepEqual(page.crashes, []));

  test("cell text is typed as a file's is", async () => {
    const { h, tables } = await put(table("Code|Price|Share|Due|Note", "007|$1,234.50|12%|25/04/2025|a<br>b", "120|($20.00)|7.5%|03/05/2025|", "300|n/a|0%||x&nbsp; y"));
    assert.equal(tables[0].library, "HTML");
    assert.deepEqual(await page.rows(`SELECT * FROM ${h}`), [["007", 1234.5, 0.12, "2025-04-25", "a\nb"], ["120", -20, 0.075, "2025-05-03", null], ["300", null, 0, null, "x y"]]);
    assert.deepEqual(await page.rows(`SELECT Price$text, Due$text FROM ${h} WHERE Due > '2025-05-01'`), [["($20.00)", "03/05/2025"]]);
    assert.deepEqual(tables[0].columns.map(({ meaning }) => meaning), ["text", "number", "number", "date", "text"]);
    assert.equal((await page.call("vtable_find", { text: "$1,234" })).total, 1);
  });

  test("spans, header rows, row headers and footers", async () => {
    const { h, fields, said } = await put(`<table><tfoot><tr><th colspan=2>Total<td>9<td>9<td></tfoot>
      <thead><tr><th rowspan=2>Region<th rowspan=2><th colspan=2>2025<th>2026<tr><th>Sales ▲<th>Cost<th>Sales</thead>
      ${rows("<td colspan=5>Europe", "<th scope=row rowspan=2>North|a|1|2|3", "b|<td colspan=2>4|5", "<th>South|c|6")}</table>`);
    assert.deepEqual(fields, ["Region", "column_2", "2025 Sales", "Cost", "2026 Sales"]);
    assert.deepEqual(await page.rows(`SELECT * FROM ${h}`), [["North", "a", 1, 2, 3], ["North", "b", 4, null, 5], ["South", "c", 6, null, null]]);
    assert.match(said, /1 footer row.*1 row\(s\) of titles.*spans rows counts in each of them: Region/);
    const read = await page.call("vtable_read_cells", { row: 4, height: 3 });
    assert.deepEqual([read._row, read.rows.at(-1)], [[1, 2, null], ["Total", "Total", "9", "9", ""]]);
    assert.deepEqual(read.merged.map(({ col, row }) => [col, row]), [[0, 3], [0, 6], [2, 4]]);
  });

  test("no header, repeated titles, totals, and what is hidden", async () => {
    assert.deepEqual((await put(`<table>${rows("a|1", "b|2")}</table>`)).fields, ["column_1", "column_2"]);
    const html = table("Qty|<th hidden>Secret|qty", "1|<td hidden>s|2", "<tr style='display:none'><td>3<td>s<td>4", "5<i hidden>0</i>|<td hidden>s|6", "Total|<td hidden>|8");
    for (const around of ["<div>", "<div hidden>", "<div style='visibility:hidden'>"]) {
      const { h, fields, said } = await put(around + html);
      assert.deepEqual([fields, await page.rows(`SELECT Qty$text, qty_2 FROM ${h}`)], [["Qty", "qty_2"], [["1", 2], ["5", 6], ["Total", 8]]]);
      assert.match(said, /1 hidden row\(s\); hidden columns.*NOT IN \(2\)/);
    }
  });

  test("footnotes, tooltips, icons and marks of direction are no part of a value or a title", async () => {
    const header = "Name <span class=sr-only>sorted</span>|Area<sup>[1]</sup> <i class=material-icons>sort</i>|<span class=visually-hidden>Change</span>|m<sup>2</sup>";
    const { h, fields } = await put(table(header, "a<sup>[b]</sup>|3287<sup><a href=#note>3</a></sup>|&lrm;-5|10<sup>3</sup>", "b|<span class=sr-only>Area: </span>6|7<span role=tooltip>2 days</span>|1<sup>st</sup>"));
    assert.deepEqual([fields, await page.rows(`SELECT * FROM ${h}`)], [["Name", "Area", "Change", "m2"], [["a", 3287, -5, "10 ^3"], ["b", 6, 7, "1st"]]]);
  });

  test("a sum tells of totals in other words, and of a dot that may mark thousands", async () => {
    const { h } = await put(table("No|Name|Net sum", "1|Total Energies|1.234", "2|North total|1.234", "3|Sub-total|12", "4|Gesamt (3)|2.480"));
    const said = (await page.call("vtable_query", { sql: `SELECT sum("Net sum") FROM ${h}` })).notes.join(" ");
    const [, rest, number] = said.match(/(_row NOT IN \(.*?\)).*(to_number\(.*?\))/);
    assert.deepEqual(await page.rows(`SELECT Name, ${number} FROM ${h} WHERE ${rest}`), [["Total Energies", 1234]]);
  });

  test("a scrolling DataTables is one table, and a pager with no class makes a table partial", async () => {
    const { h, tables } = await put(`<div class=dt-scroll><div class=dt-scroll-head><div>${table("Name|Qty")}</div></div><div class=dt-scroll-body>${table("Name|Qty", "a|1")}</div></div>`);
    assert.deepEqual([tables.length, await page.rows(`SELECT Name, Qty FROM ${h}`)], [1, [["a", 1]]]);
    const beside = async (words) => (await put(`${table("Name|Qty", "a|1")}<div><button disabled>Previous</button> ${words} <button>Next</button></div>`)).partial?.length;
    assert.deepEqual([await beside("Page 1 of 5"), await beside("Step 1 of 5")], [1, undefined]);
  });

  test("fields, checkboxes and nested tables", async () => {
    const select = "<select><option>Low<option selected>High</select>";
    const { h, tables } = await put(table("Qty|Level|Paid|Pin|Lines", `<input value=3>|${select}|<input type=checkbox checked>|<input type=password value=hunter2>|`, "<input value=4>||<input type=checkbox>||<div id=nest></div>"),
      `nest.innerHTML = ${JSON.stringify(table("Part", "Bolt"))}`);
    await page.locator("input").first().fill("30");
    assert.deepEqual(await page.rows(`SELECT Qty, Level, Paid$text, Pin FROM ${h}`), [[30, "High", "true", "***"], [4, null, "false", null]]);
    assert.deepEqual(await page.rows(`SELECT count(*) FROM ${h} WHERE Paid`), [[1]]);
    assert.deepEqual(await page.rows(`SELECT * FROM ${tables[1].table}`), [["Bolt"]]);
  });

  test("a header in a table of its own, and an ARIA tree", async () => {
    const split = await put(`<div><div><table><thead><tr><th>Name<th>Qty</table></div><div><table>${rows("a|1", "b|2")}</table></div></div>`);
    assert.deepEqual([split.tables.length, await page.rows(`SELECT Name, Qty FROM ${split.h}`)], [1, [["a", 1], ["b", 2]]]);
    const row = (attributes, name) => `<div role=row ${attributes}><span role=rowheader>${name}</span><span role=gridcell>1</span></div>`;
    const { h, said } = await put(`<div role=treegrid><div role=row><b role=columnheader>Name</b><b role=columnheader>Size</b></div>
      ${row("aria-level=1", "src")}${row("aria-level=2", "lib.rs")}${row("aria-level=1 aria-expanded=false", "docs")}</div>`);
    assert.deepEqual(await page.rows(`SELECT Name, _parent FROM ${h}`), [["src", null], ["lib.rs", 0], ["docs", null]]);
    assert.match(said, /1 row\(s\) of h\d+ are collapsed/);
  });

  test("layouts, forms, calendars and a document's tables are not listed", async () => {
    const weeks = [0, 1, 2, 3].map((week) => [1, 2, 3, 4, 5, 6, 7].map((day) => week * 7 + day).join("|"));
    const { tables, said } = await put(`<table role=presentation>${rows("a|b", "c|d")}</table><table>${rows("Logo|Menu")}</table>
      <table>${rows("<h1>Shop</h1>|x", "<nav>Menu</nav>|Text")}</table><table>${rows("<th>Name|<input>", "<th>City|<input>")}</table>
      ${table("Mo|Tu|We|Th|Fr|Sa|Su", ...weeks)}<div contenteditable class=ProseMirror>${table("A|B", "1|2")}</div>
      <div class="grid chart-grid"><canvas width=400 height=300></canvas></div>`);
    assert.deepEqual(tables, []);
    assert.doesNotMatch(said, /seems to have a grid/);
    await page.evaluate(() => window.VTableBridge.attachBridge({ tables: { form: document.querySelector("input").closest("table") } }));
    assert.deepEqual(await page.rows("SELECT column_1 FROM form"), [["Name"], ["City"]]);
  });

  const ORDERS = table("<th aria-sort=none><button>Order</button>|Action", ...["A", "B", "C"].map((name) => `${name}|<button>Ship</button> <button disabled>Void</button>`));
  const listen = "window.pressed = []; app.onclick = ({ target }) => pressed.push(target.closest('tr').cells[0].textContent + ' ' + target.textContent);";
  const ship = (target = "Ship") => page.call("vtable_cell_click", { field: "Action", where: `"Order" = 'B'`, target });

  test("a row's button and a header's sort are pressed, and an edit is refused", async () => {
    const { h } = await put(`<div style="height:2000px"></div>${ORDERS}`, listen);
    assert.equal((await ship()).verified, true);
    assert.equal((await page.call("vtable_cell_click", { field: "Order", target: "sort" })).verified, true);
    await assert.rejects(ship("Void"), { code: "not_editable" });
    const refusal = { code: "unsupported", message: /vtable_cell_click.*ui_interact/ };
    await assert.rejects(page.edit(`UPDATE ${h} SET "Order" = 'x'`, 3), refusal);
    await assert.rejects(page.call("vtable_cell_type", { field: "Order", where: "_row = 0", text: "x" }), refusal);
    assert.deepEqual(await page.evaluate("pressed"), ["B Ship", "Order Order"]);
  });

  test("SQL has each cell's colours and clipping, and a link that only looks disabled is not pressed", async () => {
    const narrow = "<div style='width:40px;overflow:hidden;white-space:nowrap'>far too long for it</div>";
    const { h } = await put(table("Name|Action", `<b style="color:red;background:gold">a</b>|${narrow}`, "b|<a style='cursor:not-allowed'>Void</a>"));
    assert.deepEqual(await page.rows(`SELECT Name$color, Name$background, Action$clipped FROM ${h}`), [["rgb(255, 0, 0)", "rgb(255, 215, 0)", 1], ["rgb(0, 0, 0)", null, 0]]);
    await assert.rejects(page.call("vtable_cell_click", { field: "Action", where: "Name = 'b'", target: "Void" }), { code: "not_editable" });
  });

  for (const event of ["mouseover", "mousedown"]) {
    test(`a row that is given to another record at ${event} is not clicked`, async () => {
      const shift = `app.addEventListener("${event}", () => [...app.querySelectorAll("td:first-child")].forEach((cell, n) => (cell.firstChild.data = "ZAB"[n])), { once: true })`;
      await put(ORDERS, listen + shift);
      await assert.rejects(ship(), { code: "conflict" });
      assert.deepEqual(await page.evaluate("pressed"), []);
      await ship();
      assert.deepEqual(await page.evaluate("pressed"), ["B Ship"]);
    });
  }

  /** It keeps ten elements, and gives each to whichever row comes into sight. */
  const recycler = (isCounted) => `{
    const [scroller, body] = [app.querySelector("[style*=auto]"), app.querySelector("[role=rowgroup]")];
    const pool = Array.from({ length: 10 }, () => body.appendChild(document.createElement("div")));
    (scroller.onscroll = () => {
      const first = Math.min(50, Math.floor(scroller.scrollTop / 20));
      for (let n = first; n < first + 10; n++) {
        Object.assign(pool[n % 10], { role: "row", innerHTML: "<span role=gridcell>" + Math.floor(n / 4) + "</span>", style: "position:absolute;height:20px;top:" + n * 20 + "px" });
        if (${isCounted}) pool[n % 10].ariaRowIndex = n + 2;
      }
    })();
    app.onclick = null;
  }`;
  for (const isCounted of [true, false]) {
    test(`a virtual ARIA grid with twin rows is collected, ${isCounted ? "with" : "without"} aria-rowcount`, async () => {
      const { h, partial, said } = await put(`<div role=grid ${isCounted ? "aria-rowcount=61" : ""}><div role=row aria-rowindex=1><b role=columnheader>N</b></div>
        <div style="height:160px;overflow:auto"><div role=rowgroup style="height:1200px;position:relative"></div></div></div>`, recycler(isCounted));
      assert.deepEqual(partial, [{ table: h, loaded: 10, total: isCounted ? 60 : null }]);
      assert.match(said, /attachBridge\(\{ grids \}\)/);
      assert.equal((await page.call("vtable_collect")).complete, true);
      assert.deepEqual((await page.rows(`SELECT N FROM ${h}_all`)).flat(), Array.from({ length: 60 }, (_, n) => Math.floor(n / 4)));
      const { rows, complete } = await page.call("vtable_collect", { max_rows: 15 });
      assert.deepEqual([rows, complete, await page.evaluate(() => document.querySelector("[style*=auto]").scrollTop)], [15, false, 0]);
    });
  }

  test("a pager that can't be worked leaves the table partial, and the page where it is", async () => {
    const links = "<a aria-current=page href=?page=1>1</a> <a href=?page=2>2</a>";
    for (const [pager, why] of [[`<ul class=pagination><li>${links}</ul>`, /No pager was found/], [`<nav aria-label=Pagination>${links}</nav>`, /new document/]]) {
      assert.equal((await put(ORDERS + pager)).partial[0].loaded, 3);
      const { complete, notes } = await page.call("vtable_collect");
      assert.equal(complete, false);
      assert.match(notes[0], why);
    }
    assert.doesNotMatch(page.url(), /page=/);
  });

  test("vtable_meta tells of a grid that it can't read", async () => {
    const classed = "<div class=x-row><div class=x-cell>a</div><div class=x-cell>b</div></div>".repeat(3);
    for (const html of [`<canvas id=own width=400 height=300><table role=grid aria-rowcount=900>${rows("a|b", "c|d")}</table></canvas>`, "<div role=grid id=own aria-rowcount=9><canvas></canvas></div>", `<div id=own>${classed}</div>`]) {
      const { tables, said } = await put(html);
      assert.deepEqual(tables, []);
      assert.match(said, /seems to have a grid.*#own.*attachBridge\(\{ grids \}\)/);
    }
  });

  test("a Tabulator with no adapter does not pass for all of its rows", async () => {
    await page.addScriptTag({ path: "node_modules/tabulator-tables/dist/js/tabulator.min.js" });
    await page.addStyleTag({ path: "node_modules/tabulator-tables/dist/css/tabulator.min.css" });
    for (const options of ["height: 200", "pagination: true, paginationSize: 5"]) {
      const { h, partial, said } = await put("<div id=list></div>",
        `new Promise((done) => new Tabulator("#list", { ${options}, autoColumns: true, data: Array.from({ length: 200 }, (_, id) => ({ id, name: "n" + id })) }).on("tableBuilt", () => done()))`);
      assert.equal(partial[0].table, h);
      assert.match(said, /only what a grid has drawn/);
      assert.deepEqual(await page.rows(`SELECT id, name FROM ${h} LIMIT 1`), [[0, "n0"]]);
    }
  });

  test("ui_snapshot gives the plain text in pages, without passwords or what is hidden", async () => {
    await put(`<h1>Orders</h1><p>Two <b>are</b>\n late.<span hidden>no</span></p><label>Name <input value=Ann></label><div><input type=password value=hunter2> is hunter2</div>
      <details><summary>More</summary>folded</details>${table("A|B", "1|<div>2</div>")}<div id=host></div><iframe srcdoc="<p>Framed"></iframe><p>${"仓库 ".repeat(600)}`,
      `host.attachShadow({ mode: "open" }).innerHTML = "<p>Shadowed"`);
    await page.frameLocator("iframe").getByText("Framed").waitFor();
    let [text, offset, pages] = ["", 0, 0];
    for (; offset !== undefined; pages++) {
      const reply = await page.call("ui_snapshot", { text: true, offset, max_bytes: 2000 });
      [text, offset] = [text + reply.text, reply.next_offset];
    }
    assert.equal(text, `Orders\nTwo are late.\nName Ann\n*** is ***\nMore\nA\tB\n1\t2\nShadowed\nFramed\n${"仓库 ".repeat(600).trim()}`);
    assert.ok(pages > 2);
  });
});

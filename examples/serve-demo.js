// Serves the demo as any web server would, with no bridge in it, to those who have signed in.
// Usage: node examples/serve-demo.js [PORT]

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { createInvoiceApi, INVOICE_PORT } from "./invoice-server.js";

export const ACCOUNT = { user: "qa", password: "demo-password" };

const MEDIA_TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

const signInPage = (complaint = "") => `<!doctype html>
<title>Sign in</title><link rel="icon" href="data:,">
<form method="post" action="/sign-in">
  <h1>Sign in to Demo ERP</h1>${complaint}
  <p><label>User <input name="user"></label>
  <p><label>Password <input name="password" type="password"></label>
  <p><button>Sign in</button>
</form>`;

/** `alter(name, content)` may change a file on its way out. */
export async function serveDemo({ port = 0, alter = (_name, content) => content } = {}) {
  const sessions = new Set();
  const isSignedIn = (request) => sessions.has(/(?:^|; )session=([^;]*)/.exec(request.headers.cookie)?.[1]);
  const invoices = createInvoiceApi();

  async function answer(request) {
    const name = basename(request.url.split("?")[0]) || "erp.html";
    const html = { "content-type": MEDIA_TYPES[".html"] };
    if (name === "sign-in" && request.method === "POST") {
      const form = new URLSearchParams(await text(request));
      if (form.get("user") !== ACCOUNT.user || form.get("password") !== ACCOUNT.password) {
        return [401, html, signInPage('<p role="alert">Wrong user or password.')];
      }
      const session = randomUUID();
      sessions.add(session);
      return [303, { location: "/erp.html", "set-cookie": `session=${session}; Path=/; HttpOnly; SameSite=Lax` }];
    }
    if (name === "sign-in") return [200, html, signInPage()];
    if (!isSignedIn(request)) return [303, { location: "/sign-in" }];
    const file = await readFile(join(import.meta.dirname, "../static/dist", name), "utf8");
    // Here the invoice API is part of the site, behind the same sign-in.
    const content = name === "invoices.html" ? file.replace(`http://127.0.0.1:${INVOICE_PORT}`, "") : file;
    return [200, { "content-type": MEDIA_TYPES[extname(name)] ?? "text/plain" }, alter(name, content)];
  }

  const server = createServer(async (request, response) => {
    if (request.url.startsWith("/api/")) return isSignedIn(request) ? invoices.handle(request, response) : response.writeHead(401).end();
    const [status, headers, body] = await answer(request).catch(() => [404]);
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/erp.html`, stop: () => server.close().closeAllConnections() };
}

if (process.argv[1] === import.meta.filename) {
  const { url } = await serveDemo({ port: Number(process.argv[2] ?? 8080) });
  console.log(`Open ${url} and sign in as ${ACCOUNT.user}, with the password ${ACCOUNT.password}`);
}

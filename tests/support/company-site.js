// A company's app as its makers would serve it: https, a sign-in, a policy with a nonce, and Trusted Types. Every host
// name under .test reaches it, and those of "company" need the sign-in. It knows nothing of
// the bridge.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import selfsigned from "selfsigned";

const ROOT = join(import.meta.dirname, "../..");
const SCRIPTS = {
  "/vtable.js": "target/libraries/vtable@1.26.8.js",
  "/editors.js": "node_modules/@visactor/vtable-editors/dist/vtable-editors.min.js",
  "/app.js": "tests/support/page/app.js",
};

/** VTable writes its icons and styles as HTML, so an app with Trusted Types has a policy for that, and for no script. */
const TRUSTED_TYPES = `trustedTypes.createPolicy("default", { createHTML: (html) => html })`;

/**
 * `/orders` has a grid. Its query may have `frame`, an address to embed; `wasm`, to allow WebAssembly; and `meta`, to
 * send the policy in a tag. `/worker.js` is a service worker.
 */
export async function startCompanySite() {
  const { private: key, cert } = await selfsigned.generate(undefined, { algorithm: "sha256" });
  const server = createServer({ key, cert }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "https://site");
    if (SCRIPTS[pathname]) return response.writeHead(200, { "content-type": "text/javascript; charset=utf-8" }).end(readFileSync(join(ROOT, SCRIPTS[pathname])));
    if (pathname === "/worker.js") return response.writeHead(200, { "content-type": "text/javascript" }).end("onfetch = (event) => event.respondWith(fetch(event.request))");
    if (pathname === "/session") return response.writeHead(303, { "set-cookie": "user=ann; Secure; HttpOnly; Max-Age=3600", location: "/orders" }).end();
    const [nonce, frame] = [randomUUID(), searchParams.get("frame")];
    const policy = [
      "default-src 'none'",
      `script-src 'nonce-${nonce}'${searchParams.has("wasm") ? " 'wasm-unsafe-eval'" : ""}`,
      "style-src 'unsafe-inline'; img-src data: blob:; connect-src 'self'; require-trusted-types-for 'script'",
      ...(frame ? [`frame-src ${new URL(frame).origin}`] : []),
    ].join("; ");
    const send = (html) =>
      response
        .writeHead(200, { "content-type": "text/html; charset=utf-8", ...(!searchParams.has("meta") && { "content-security-policy": policy }) })
        .end(`<!doctype html>${searchParams.has("meta") ? `<meta http-equiv="Content-Security-Policy" content="${policy}">` : ""}${html}`);
    if (pathname === "/sign-in") return send(`<title>Sign in</title><form action="/session" method="post"><button>Sign in</button></form>`);
    if (request.headers.host.includes("company") && request.headers.cookie !== "user=ann") return response.writeHead(302, { location: "/sign-in" }).end();
    // As a single-page app does, for any path.
    send(`<title>Orders</title><body><script nonce="${nonce}">${TRUSTED_TYPES}</script>
      ${Object.keys(SCRIPTS).map((src) => `<script nonce="${nonce}" src="${src}"></script>`).join("")}
      <script nonce="${nonce}">
        mount();
        window.tryForbidden = async () => {
          const outcome = (attempt) => Promise.resolve().then(attempt).then(() => "allowed", () => "refused");
          // In a task of the page's own, since DevTools lifts the policy for its own scripts.
          await new Promise((resolve) => setTimeout(resolve));
          return {
            eval: await outcome(() => eval("1")),
            fetch: await outcome(() => fetch("https://other.test:" + location.port + "/sign-in", { mode: "no-cors" })),
            script: await outcome(() => (document.createElement("script").text = "1")),
          };
        };
      </script>
      ${frame ? `<iframe title="Stock" src="${frame}" width="900" height="380"></iframe>` : ""}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    origin: (name) => `https://${name}.test:${port}`,
    /** The browser takes the site for a public one, whose pages may not reach this computer. */
    browserArgs: ["--host-resolver-rules=MAP *.test 127.0.0.1", "--ignore-certificate-errors", `--ip-address-space-overrides=127.0.0.1:${port}=public`],
    stop: () => server.close().closeAllConnections(),
  };
}

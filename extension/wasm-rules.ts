// Lets a site compile WebAssembly where its Content Security Policy forbids that.
//
// A rule can only set a header to a fixed text, which would break a policy with a nonce, and can't reach one in a <meta>
// tag. So the page's policy is left as it is. The bridge is compiled in a hidden frame of the same origin, and these
// rules give that frame a policy that allows 'wasm-unsafe-eval' and nothing else.

/** No site has this file. Whatever it answers is shown as plain text. relay.ts loads it. */
const COMPILER_PATH = "/vtable-bridge-compiler.txt";

const SET_HEADERS = {
  "content-security-policy": "default-src 'none'; script-src 'wasm-unsafe-eval'; frame-ancestors *",
  "content-type": "text/plain",
  // Else a body that looks binary is downloaded.
  "x-content-type-options": "nosniff",
  // A page that has this header can only embed frames that have it too.
  "cross-origin-embedder-policy": "require-corp",
  "cache-control": "no-store",
};

/** These would keep the frame from loading where it is. */
const REMOVED_HEADERS = ["content-disposition", "location", "refresh", "www-authenticate", "x-frame-options"];

export async function allowWasmOn(origins: string[]): Promise<void> {
  const responseHeaders = [
    ...Object.entries(SET_HEADERS).map(([header, value]) => ({ header, value, operation: "set" as const })),
    ...REMOVED_HEADERS.map((header) => ({ header, operation: "remove" as const })),
  ];
  const addRules = origins.map((origin, index): chrome.declarativeNetRequest.Rule => ({
    id: index + 1,
    condition: { urlFilter: `|${origin}${COMPILER_PATH}|`, resourceTypes: ["sub_frame"] },
    action: { type: "modifyHeaders", responseHeaders },
  }));
  const removeRuleIds = (await chrome.declarativeNetRequest.getDynamicRules()).map(({ id }) => id);
  await chrome.declarativeNetRequest.updateDynamicRules({ removeRuleIds, addRules });
}

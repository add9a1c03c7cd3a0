// A user's everyday browser with the extension loaded, and the extension's button as a person meets it.

import { chromium } from "playwright-core";
import { launchOptions } from "../../scripts/browser.js";
import { until } from "./programs.js";

/** `folders` are unpacked extensions, the product's first. A `profile` that was used before brings that browser back. */
export async function startEverydayBrowser({ folders, profile, args = [], ...options }) {
  const flags = [`--load-extension=${folders}`, "--enable-unsafe-extension-debugging", ...args];
  const context = await chromium.launchPersistentContext(profile, launchOptions({ args: flags, ignoreDefaultArgs: ["--disable-extensions"], ...options }));
  const devtools = await context.browser().newBrowserCDPSession();
  const settings = context.pages()[0];
  await settings.goto("chrome://extensions");
  const manage = (method, ...args) => settings.evaluate(([method, args]) => window.chrome.developerPrivate[method](...args), [method, args]);
  await manage("updateProfileConfiguration", { inDeveloperMode: true });
  const info = async () => (await manage("getExtensionsInfo")).find(({ path }) => path === folders[0]);
  const { id } = await until(info);
  await manage("updateExtensionConfiguration", { extensionId: id, errorCollection: true });
  const targets = async (type) => (await devtools.send("Target.getTargets", { filter: [{ type }] })).targetInfos;
  const ownTarget = async (type) => (await targets(type)).find(({ url }) => url.startsWith(`chrome-extension://${id}/`));

  /** Playwright does not list a popup among its pages. */
  async function sessionOf({ targetId }) {
    const { sessionId } = await devtools.send("Target.attachToTarget", { targetId, flatten: false });
    const waiting = new Map();
    devtools.on("Target.receivedMessageFromTarget", (event) => event.sessionId === sessionId && waiting.get(JSON.parse(event.message).id)?.(JSON.parse(event.message).result));
    return (method, params) =>
      new Promise((resolve, reject) => {
        const message = JSON.stringify({ id: waiting.size + 1, method, params });
        waiting.set(waiting.size + 1, resolve);
        devtools.send("Target.sendMessageToTarget", { sessionId, message }).catch(reject);
      });
  }

  return {
    context,
    id,
    info,
    manage,
    async visit(url) {
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },
    /** No test can press the browser's own question, so this answers it beforehand. The extension must still ask. */
    agreeTo: (origin) => manage("addHostPermission", id, `${origin}/*`),
    /** The switch on the extension's card. */
    setEnabled: (isOn) => settings.evaluate(([id, isOn]) => window.chrome.management.setEnabled(id, isOn), [id, isOn]),
    async stopWorker() {
      const session = await context.newCDPSession(settings);
      await session.send("ServiceWorker.enable");
      await session.send("ServiceWorker.stopAllWorkers");
    },
    /** Presses the extension's button on a page. */
    async openPopup(page) {
      await page.bringToFront();
      const { windowId } = await (await context.newCDPSession(page)).send("Browser.getWindowForTarget");
      const title = await page.evaluate((title) => (document.title = title), `Orders ${windowId} ${performance.now()}`);
      const tab = await until(async () => (await targets("tab")).find((own) => own.title === title));
      await devtools.send("Extensions.triggerAction", { id, targetId: tab.targetId });
      const target = await until(() => ownTarget("page"));
      const send = await sessionOf(target);
      const run = async (work, argument) =>
        (await send("Runtime.evaluate", { expression: `(${work})(${JSON.stringify(argument)})`, returnByValue: true, awaitPromise: true, userGesture: true }))?.result.value;
      const text = async () => ((await run(() => document.body?.innerText)) ?? "").replaceAll(/\s*\n\s*/g, "|");
      return {
        run,
        send,
        /** Resolves to the text, once it matches. */
        shows: (pattern) => until(() => text().then((shown) => pattern.test(shown) && shown)).catch(async () => Promise.reject(new Error(`No ${pattern} in: ${await text()}`))),
        /** Presses the enabled button or option whose text starts so. */
        press: (name) =>
          until(() =>
            run((name) => {
              const control = [...document.querySelectorAll("button:enabled, label")].find((own) => own.innerText.startsWith(name));
              control?.click();
              return Boolean(control);
            }, name),
          ),
        async close() {
          await devtools.send("Target.closeTarget", { targetId: target.targetId });
          await until(async () => !(await ownTarget("page")));
        },
      };
    },
    close: () => context.close(),
  };
}

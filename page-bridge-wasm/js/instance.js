// Starts the WASM, and starts it again after a trap: a panic, a stack overflow, or memory running out. The instance
// can't be trusted to tidy up by then, so page/src/recovery/ has said beforehand what to undo and what to keep.
/* global VTABLE_BRIDGE_EXTENSION, WASM, createGlue, createUnpacker */
/* exported compileBy, recovery, withBridge */

const MOST_TRAPS = 5;
const TRAPS_WITHIN_MS = 60_000;

/** @type {Glue | undefined} */
let live;
/** @type {Promise<void> | undefined} Settles when there is next a live instance, or never will be. */
let coming;
/** @type {WeakMap<Function, Function> | undefined} */
let liveFunctions;
/** @type {(() => void) | undefined} Has the last instance replaced. It may be called often, since a full stack can defeat it. */
let noteTrap;
/** @type {unknown} */
let trapCause;
/** @type {number[]} */
let trapTimes = [];
/** @type {Compiler} */
let withCompiler = (work) => work(WebAssembly);
let hasFailedToStart = false;

/** @typedef {[object: any, method: string, args: unknown[]]} Step */

const recovery = {
  persistent: Object.create(null),
  /** @type {Set<Step>} */
  cleanups: new Set(),
  /** @type {(...step: Step) => Step} */
  add: (...step) => (recovery.cleanups.add(step), step),
  /** @type {(step: Step) => unknown} */
  run: ([object, method, args]) => object[method](...args),
  /** @type {(step: Step) => boolean} */
  forget: (step) => recovery.cleanups.delete(step),
  /**
   * Overrides `key` with an own property, and returns the step that undoes that; nothing if the object refuses.
   * @param {any} object
   * @param {string} key
   * @param {unknown} value
   * @returns {Step | undefined}
   */
  override(object, key, value) {
    const [method, args] = Object.hasOwn(object, key) ? ["set", [object, key, object[key]]] : ["deleteProperty", [object, key]];
    return Reflect.set(object, key, value) ? recovery.add(Reflect, method, args) : undefined;
  },
  /** @type {(error: Error) => void} */
  onFailure: () => {},
  /**
   * A function for the page to hold, which is `own` while this instance lives and `fallback` after.
   * @param {Function} own
   * @param {Function} fallback
   */
  untilTrap(own, fallback) {
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    const either = function (...args) {
      return Reflect.apply(liveFunctions?.get(either) ?? fallback, this, args);
    };
    liveFunctions?.set(either, own);
    return either;
  },
};

/**
 * Runs `work` on a live instance, at once if there is one, and again on the next if it traps.
 * @template T
 * @param {(glue: Glue) => T | Promise<T>} work
 * @returns {Promise<T>}
 */
async function withBridge(work) {
  for (;;) {
    while (!live) {
      noteTrap?.();
      await (coming ??= start());
    }
    const glue = live;
    try {
      return work(glue);
    } catch (error) {
      if (live === glue) throw error;
    }
  }
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * Has the modules compiled in another way than by the page's `WebAssembly`, and lets a start that failed be tried again.
 * @param {Compiler} compiler
 */
function compileBy(compiler) {
  withCompiler = compiler;
  if (hasFailedToStart) [coming, hasFailedToStart] = [undefined, false];
}

/**
 * @param {Pick<typeof WebAssembly, "compile">} realm
 * @param {(exports: WebAssembly.Exports) => object} wrap
 * @returns {Loader}
 */
const loaderOf = (realm, wrap) => ({
  Instance: WebAssembly.Instance,
  async instantiate(bytes, imports) {
    const { exports } = await WebAssembly.instantiate(await realm.compile(bytes), imports);
    return { instance: { exports: wrap(exports) } };
  },
});

/** @param {Loader} loader */
async function unpackModule(loader) {
  const unpacker = createUnpacker(loader);
  await unpacker({ module_or_path: bytesOf(WASM.unpacker) });
  const bytes = unpacker.unpack(bytesOf(WASM.packed), WASM.length);
  if (!bytes) throw new Error("bridge.js is damaged.");
  return bytes;
}

async function start() {
  /** @type {() => void} */
  let onTrap = () => {};
  // Resolving is put off, because a promise that runs out of stack while it does so can't be resolved again.
  const trapped = new Promise((resolve) => (onTrap = () => void Promise.resolve().then(resolve)));
  const glue = await withCompiler(async (realm) => {
    const glue = createGlue(loaderOf(realm, (exports) => guard(exports, onTrap)));
    await glue({ module_or_path: await unpackModule(loaderOf(realm, (exports) => exports)) });
    return glue;
  }).catch((cause) => {
    hasFailedToStart = true;
    const advice = "If the page has a Content Security Policy (CSP), add 'wasm-unsafe-eval' to its script-src.";
    throw failure("unsupported", `the bridge's WebAssembly could not start. ${advice}`, cause);
  });
  [live, liveFunctions, noteTrap, coming] = [glue, new WeakMap(), onTrap, trapped.then(restart)];
  coming.catch(() => {});
  try {
    glue.resume();
  } catch {
    // A trap, which is seen to like any other.
  }
}

/**
 * Whatever is thrown through the module skips its destructors, so none of its code may run after that.
 * @param {WebAssembly.Exports} exports
 * @param {() => void} onTrap
 */
function guard(exports, onTrap) {
  let depth = 0;
  let isDead = false;
  /** @type {(run: Function) => (...args: unknown[]) => unknown} */
  const guarded = (run) => (...args) => {
    // Frames of the module that are still on the stack must unwind. A late event is only ignored.
    if (isDead && depth > 0) throw trapCause;
    if (isDead) return onTrap();
    depth++;
    try {
      return run(...args);
    } catch (error) {
      // wasm-bindgen throws this for a callback that the page kept too long, before any of the bridge's code runs.
      if (/** @type {Error | undefined} */ (error)?.message === "closure invoked recursively or after being dropped") throw error;
      if (!isDead) trapCause = error;
      isDead = true;
      live = liveFunctions = undefined;
      onTrap();
      throw error;
    } finally {
      depth--;
    }
  };
  return Object.fromEntries(Object.entries(exports).map(([name, value]) => [name, typeof value === "function" ? guarded(value) : value]));
}

function restart() {
  // As text, since an error holds on to the instance that threw it.
  const cause = (trapCause = String(trapCause));
  for (const step of [...recovery.cleanups].reverse()) {
    try {
      recovery.run(step);
    } catch {
      // The others must still be done.
    }
  }
  recovery.cleanups.clear();
  trapTimes = [...trapTimes.filter((time) => performance.now() - time < TRAPS_WITHIN_MS), performance.now()];
  if (trapTimes.length >= MOST_TRAPS) throw failure("page_error", "the bridge keeps failing, and stays off until the page is reloaded.", cause);
  console.warn(`VTable Bridge: the bridge failed, and is starting again. ${cause}`);
  return start();
}

/**
 * @param {string} code
 * @param {string} message
 * @param {unknown} cause
 */
function failure(code, message, cause) {
  const error = Object.assign(new Error(`${message} ${cause}`, { cause }), { code });
  // The browser would list it as a fault of the extension, whose button says the same.
  if (typeof VTABLE_BRIDGE_EXTENSION === "undefined") console.warn(`VTable Bridge: ${error.message}`);
  recovery.onFailure(error);
  return error;
}

import { CHECKS } from "./conformance/checks.js";
import { NotApplicable, Subject } from "./conformance/subject.js";

/** @type {typeof import("./conformance.js").checkAdapter} */
export async function checkAdapter(adapter, options = {}) {
  const subject = new Subject(adapter, options);
  /** @type {import("./conformance.js").ConformanceCheck[]} */
  const checks = [];
  for (const [name, check] of CHECKS) {
    // The others all build on the first.
    if (checks[0]?.outcome === "failed") checks.push({ name, outcome: "not applicable", cause: "The grid can't be read." });
    else checks.push({ name, ...(await outcomeOf(() => subject.thenRestore(check))) });
  }
  return { passed: checks.every(({ outcome }) => outcome !== "failed"), checks };
}

/** @type {(check: () => Promise<void>) => Promise<Omit<import("./conformance.js").ConformanceCheck, "name">>} */
async function outcomeOf(check) {
  try {
    await check();
    return { outcome: "passed" };
  } catch (error) {
    return { outcome: error instanceof NotApplicable ? "not applicable" : "failed", cause: error instanceof Error ? error.message : String(error) };
  }
}

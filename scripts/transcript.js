// Prints tool calls and their results for a person to read.

import { inspect, styleText } from "node:util";

const SHOWN_ITEMS = 12;

/** @param {string} text */
export function printHeading(text) {
  console.log(`\n${styleText("bold", text)}`);
}

/**
 * @param {string} tool
 * @param {Record<string, unknown>} args
 */
export function printCall(tool, args) {
  console.log(`${styleText("cyan", `→ ${tool}`)} ${readable(args)}`);
}

/**
 * @param {unknown} result
 * @param {boolean} refused
 * @param {number} milliseconds
 */
export function printResult(result, refused, milliseconds) {
  const outcome = refused ? styleText("yellow", "← refused") : styleText("green", "← ok");
  console.log(`${outcome} ${styleText("dim", `${Math.round(milliseconds)} ms`)} ${readable(result)}`);
}

/** @param {string} text */
export function printVerified(text) {
  console.log(`${styleText("green", "✓")} ${text}`);
}

/** @param {unknown} value */
function readable(value) {
  return inspect(value, { depth: null, breakLength: 120, maxArrayLength: SHOWN_ITEMS, colors: process.stdout.isTTY });
}

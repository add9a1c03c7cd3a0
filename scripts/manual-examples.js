// Reads the examples of the tutorial and the guides, so that their test and their pictures use what a reader sees.

import { readFileSync } from "node:fs";

/** @typedef {{ tool: string, args: Record<string, unknown>, reply?: Record<string, unknown> }} Call */

const CALL = /^(?:vtable-hub call )?([a-z]+_[a-z_]+) '?(\{.*\})'?$/s;
const REPLY = /^(?:→ )?(\{.*\})$/s;

/**
 * @param {string} page a file in docs/
 * @returns {{ language: string, code: string }[]}
 */
export function codeBlocksOf(page) {
  const markdown = readFileSync(new URL(`../docs/${page}`, import.meta.url), "utf8");
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```/gms)].map(([, language = "", code = ""]) => ({ language, code }));
}

/**
 * The page's first block in that language.
 * @param {string} page
 * @param {string} language
 */
export function codeOf(page, language) {
  const block = codeBlocksOf(page).find((block) => block.language === language);
  if (!block) throw new Error(`${page} has no ${language} block.`);
  return block.code;
}

/**
 * The page's tool calls, each with the reply that is shown after it. Either may continue on indented lines.
 * @param {string} page
 */
export function callsOf(page) {
  /** @type {Call[]} */
  const calls = [];
  for (const { language, code } of codeBlocksOf(page)) {
    for (const entry of code.trim().split(/\n(?=\S)/)) {
      const [, tool, args] = CALL.exec(entry) ?? [];
      const [, reply] = REPLY.exec(entry) ?? [];
      const last = calls.at(-1);
      if (tool && args) calls.push({ tool, args: JSON.parse(args) });
      else if (reply && last) last.reply = JSON.parse(reply);
      else if (!language || entry.startsWith("vtable-hub call")) throw new Error(`${page} has an unreadable example: ${entry}`);
    }
  }
  return calls;
}

// The docs stay short, and whatever points into them leads somewhere.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";

const MAX_WORDS = 28_600;
const ROOT = new URL("../../", import.meta.url);
const NOT_SOURCE = /(^|\/)(\.git|node_modules|target)$|^static\/dist$/;
const SOURCE_CODE = /\.(rs|js|cjs|ts|tsx|html|sh|toml|yml)$|^Makefile$/;
/** Pages that are read in another folder than their own: this one becomes the archive's README. */
const SHIPPED_IN = { "scripts/dist-readme.md": "." };

const exists = (path) => existsSync(new URL(path, ROOT));
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

/** Walks the folders rather than asking git, which the run under Wine does not have. */
function filesIn(folder) {
  return readdirSync(new URL(`${folder}/`, ROOT), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (NOT_SOURCE.test(path)) return [];
    return entry.isDirectory() ? filesIn(path) : [path];
  });
}

const withoutCodeBlocks = (markdown) => markdown.replace(/^ *```[^]*?^ *```/gm, "");

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  const headings = [...withoutCodeBlocks(read(page)).matchAll(/^#+ (.+)$/gm)];
  return headings.map(([, title]) => title.trim().toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

function relativeLinksIn(page) {
  const prose = withoutCodeBlocks(read(page)).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)/g)].map(([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(link, page) {
  const [path, anchor] = decodeURI(link).split("#");
  const target = path ? posix.join(SHIPPED_IN[page] ?? posix.dirname(page), path) : page;
  return exists(target) && (!anchor || anchorsOf(target).includes(anchor));
}

const files = filesIn(".");

test("every relative link in a Markdown page leads to a file and a heading", () => {
  // The Markdown in tests/support is input for other tests.
  const pages = files.filter((path) => path.endsWith(".md") && !path.startsWith("tests/support/"));
  const links = pages.flatMap((page) => relativeLinksIn(page).map((link) => ({ page, link })));
  assert.ok(links.length > 0);
  assert.deepEqual(links.filter(({ page, link }) => !resolves(link, page)), []);
});

test("every docs page that the source code names exists", () => {
  const sources = files.filter((path) => SOURCE_CODE.test(path) || path.endsWith("/README.md"));
  const mentions = sources.flatMap((source) => [...read(source).matchAll(/\bdocs\/[\w.-]+\.md(#[\w-]+)?/g)].map(([link]) => ({ source, link })));
  assert.ok(mentions.length > 0);
  assert.deepEqual(mentions.filter(({ link }) => !resolves(link, "README.md")), []);
});

test(`the docs have at most ${MAX_WORDS} words, as \`wc -w docs/*.md\` counts them`, () => {
  const pages = files.filter((path) => /^docs\/[^/]+\.md$/.test(path));
  const words = pages.flatMap((page) => read(page).match(/\S+/g)).length;
  assert.ok(words > 0 && words <= MAX_WORDS, `docs/*.md has ${words} words`);
});

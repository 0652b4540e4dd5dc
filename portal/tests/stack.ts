// Real `muster` processes, and pages that fail their test if they log an error.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

const ROOT = resolve(import.meta.dirname, "../..");
const BINARY =
  process.env.TESTED_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/muster");

export const HOSTILE = "<img src=x onerror=alert(1)>";

export function example(name, iterations) {
  const text = readFileSync(join(ROOT, "examples", name), "utf8");
  return name.endsWith(".simc")
    ? `${text}target_error=0\niterations=${iterations}\n`
    : text.replace(/^iterations = .*/m, `iterations = ${iterations}`);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

class Stack {
  home = mkdtempSync(join(tmpdir(), "muster-portal-"));
  env = { PATH: process.env.PATH, HOME: this.home };
  children = [];

  async start(program, flags, ready, env = {}) {
    const child = spawn(program, flags, { cwd: this.home, env: { ...this.env, ...env } });
    this.children.push(child);
    let log = "";
    [child.stdout, child.stderr].forEach((stream) => stream.on("data", (data) => (log += data)));
    await expect.poll(() => log).toMatch(ready);
    return { child, log };
  }

  async up(...flags) {
    // Postgres runs as another user where the tests are root.
    chmodSync(this.home, 0o755);
    this.url ??= `http://127.0.0.1:${await freePort()}`;
    const { child, log } = await this.start(
      BINARY,
      ["up", "--data-dir", "up", "--listen", this.url.slice(7), ...flags],
      /sign-in\/\w+\n/,
    );
    [this.server, this.signInLink] = [child, log.match(/http\S+sign-in\/\w+/)[0]];
    const lines = readFileSync(join(this.home, "up/env"), "utf8").trim().split("\n");
    Object.assign(this.env, Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2))));
    return this;
  }

  node(name, ...flags) {
    return this.start(
      BINARY,
      [
        "node",
        "--name",
        name,
        "--data-dir",
        `node-${this.children.length}`,
        "--slots",
        "1",
        "--share",
        ...flags,
      ],
      /hearing pushes/,
    );
  }

  async muster(...words) {
    return (
      await promisify(execFile)(BINARY, words, { cwd: this.home, env: this.env, maxBuffer: 1 << 28 })
    ).stdout.trim();
  }

  async json(...words) {
    return JSON.parse(await this.muster(...words, "--json"));
  }

  write(name, contents) {
    writeFileSync(join(this.home, name), contents);
    return name;
  }

  submit(file) {
    return this.muster("submit", this.write("job", file), "--detach");
  }

  async nativeDigest(file, ...flags) {
    return (await this.json("run", this.write("native", file), ...flags)).digest;
  }

  async stop(child) {
    if (child.exitCode === null && child.kill()) await once(child, "exit");
  }

  async close() {
    for (const child of this.children.toReversed()) await this.stop(child);
    rmSync(this.home, { recursive: true });
  }
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  stack: async ({}, use) => {
    const stack = new Stack();
    await use(stack);
    await stack.close();
  },
  /** A test that brings errors about on purpose takes them out of this list. */
  errors: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const errors = [];
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
  /** Opens a page in a browser profile of its own. */
  visit: async ({ browser, stack, errors }, use) => {
    const contexts = [];
    await use(async (address) => {
      const context = await browser.newContext();
      contexts.push(context);
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on("dialog", (dialog) => errors.push(`a script ran: ${dialog.message()}`));
      context.on(
        "request",
        (request) =>
          /^(blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || errors.push(request.url()),
      );
      const page = await context.newPage();
      await page.goto(new URL(address, stack.url).href);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true });
export const go = (page, path) => page.evaluate((path) => (globalThis.location.hash = path), path);

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path(), "utf8");
}

export async function paste(page, text) {
  await go(page, "/new");
  await page.getByRole("textbox", { name: "Job file" }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** In both themes and at phone width: axe finds nothing serious, and nothing sticks out sideways. */
export async function inspect(page, name) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 390],
    ["dark", 1280],
    ["light", 1280],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${name}: ${id}: ${node.html} ${node.failureSummary}`),
      ),
    ).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}-${width}.png`,
        fullPage: true,
      });
  }
}

// Real `muster` processes, and pages that fail their test if they log an error.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

export const ROOT = resolve(import.meta.dirname, "../..");
const BINARY =
  process.env.TESTED_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/muster");

export const HOSTILE = "<img src=x onerror=alert(1)>";

export function example(name, iterations) {
  const text = readFileSync(join(ROOT, "examples", name), "utf8");
  if (iterations === undefined) return text;
  return name.endsWith(".simc")
    ? `${text}target_error=0\niterations=${iterations}\n`
    : text.replace(/^iterations = .*/m, `iterations = ${iterations}`);
}

export const ENDLESS = example("viscometer.toml", "1_000_000_000_000");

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
    this.server = child;
    this.signInLink = log.match(/http\S+sign-in\/\w+/)[0];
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

  async get(path) {
    const headers = { Authorization: `Bearer ${this.env.MUSTER_TOKEN}` };
    return (await fetch(this.url + path, { headers })).json();
  }

  /** Creates a user, and gives this stack as they use it. */
  async user(name) {
    const { token } = await this.json("user", "create", name);
    return Object.assign(Object.create(this), { env: { ...this.env, MUSTER_TOKEN: token.secret } });
  }

  async nodeNamed(wanted) {
    return (await this.json("nodes")).filter(({ name }) => name === wanted).at(-1);
  }

  /** Starts Centrifugo, and gives the flags that make it a sentinel's beacon. */
  async centrifugo() {
    const port = await freePort();
    const settings = {
      http_server: { address: "127.0.0.1", port },
      http_api: { key: "key" },
      client: { token: { hmac_secret_key: "secret" }, allowed_origins: ["http://127.0.0.1:*"] },
      channel: JSON.parse(readFileSync(join(ROOT, "infra/centrifugo.json"), "utf8")).channel,
      usage_stats: { disabled: true },
    };
    const config = this.write("centrifugo.json", JSON.stringify(settings));
    await this.start("centrifugo", ["--config", config], /serving/);
    const access = "--centrifugo-api-key key --centrifugo-token-secret secret";
    return `--beacon centrifugo --centrifugo-url http://127.0.0.1:${port} ${access}`.split(" ");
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
    await use(async (address, options) => {
      const context = await browser.newContext(options);
      contexts.push(context);
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on(
        "dialog",
        (dialog) => dialog.type() === "beforeunload" || errors.push(`a script ran: ${dialog.message()}`),
      );
      context.on(
        "request",
        (request) =>
          /^(blob:|data:|file:|http:\/\/(127\.0\.0\.1|fleet\.test):)/.test(request.url()) ||
          errors.push(request.url()),
      );
      const page = await context.newPage();
      await page.goto(new URL(address, stack.url).href);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
  /** Starts `muster up` with these flags, and gives a page that its link has signed in. */
  signIn: async ({ stack, visit }, use) => {
    await use(async (...flags) => {
      const page = await visit((await stack.up(...flags)).signInLink);
      await expect(heading(page, "Jobs")).toBeVisible();
      return page;
    });
  },
});

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true });
export const go = (page, path) => page.evaluate((path) => (globalThis.location.hash = path), path);

export const card = (page, title) => page.locator("section").filter({ has: heading(page, title) });
export const stat = (scope, label) =>
  scope.locator(`dt:is(:text-is("${label}"), :has(:text-is("${label}"))) + dd`);
export const editor = (page) => page.getByRole("textbox", { name: "Job file" });
export const handout = (page, name) => page.getByRole("group", { name }).locator("code");

/** For a test that makes requests fail on purpose: the browser logs each of them. */
export function excuseFailedRequests(errors) {
  const isOfRequest = /^Failed to load resource|^WebSocket connection to/;
  expect(errors.splice(0).filter((error) => !isOfRequest.test(error))).toEqual([]);
}

/** Presses a button, and then the one of that name in its question. */
export async function confirm(page, scope, verb) {
  await button(scope, verb).click();
  await button(page.getByRole("dialog"), verb).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** A page in which a `stack.user` is signed in. */
export async function pageOf(user, visit, options) {
  const page = await visit(await user.muster("portal"), options);
  await expect(heading(page, "Jobs")).toBeVisible();
  return page;
}

export async function lend(tab, name) {
  await tab.getByLabel("A name for it").fill(name);
  await button(tab, "Lend this computer").click();
  await expect(tab.getByText("online", { exact: true })).toBeVisible();
  return tab;
}

export async function chooseExample(page, name) {
  await button(page, "Examples").click();
  await button(page.getByRole("dialog"), name).click();
}

/** Runs a job on the fleet, opens its page, and gives its result. */
export async function show(stack, page, file) {
  const id = await stack.submit(file);
  const result = await stack.json("watch", id);
  await go(page, `/jobs/${id}`);
  await expect(page.getByTestId("digest")).toHaveText(result.digest);
  return { id, ...result };
}

export async function runInTab(page, file) {
  await paste(page, file);
  await button(page, "Run in this tab").click();
  await expect(page).toHaveURL(/#\/tab\//);
}

/** Its cells' text, without the commas that the command line leaves out. */
export const rowsOf = (page, name) =>
  page
    .getByRole("table", { name })
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.replaceAll(",", ""))),
    );

/** Presses a button, and gives the bytes of the file that it saves. */
export async function saved(scope, name, page = scope) {
  const folder = test.info().project.use.launchOptions.downloadsPath;
  if (!folder) {
    const [download] = await Promise.all([page.waitForEvent("download"), button(scope, name).click()]);
    return readFileSync(await download.path());
  }
  // Firefox tells Playwright nothing of a download that is no navigation.
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await button(scope, name).click();
  const whole = () =>
    readdirSync(folder).find((file) => !file.endsWith(".part") && statSync(join(folder, file)).size > 0);
  await expect.poll(whole).toBeDefined();
  return readFileSync(join(folder, whole()));
}

export const downloaded = async (page, name) => (await saved(page, name)).toString();

export async function paste(page, text) {
  await go(page, "/new");
  await editor(page).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(text);
}

const LOOKS = [
  { colorScheme: "dark", width: 390 },
  // Colours do not depend on the width, so only pictures need all four.
  ...(process.env.SCREENSHOTS
    ? [
        { colorScheme: "light", width: 390, isOnlyPictured: true },
        { colorScheme: "dark", width: 1280, isOnlyPictured: true },
      ]
    : []),
  { colorScheme: "light", width: 1280 },
];

/** The names of the tables that are wider than their frames. */
const cutTables = (page) =>
  page
    .locator(".scroller")
    .evaluateAll((frames) =>
      frames.filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.ariaLabel),
    );

/** In both themes and at phone width: axe finds nothing serious, and nothing sticks out sideways. */
export async function inspect(page, name) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const { colorScheme, width, isOnlyPictured } of LOOKS) {
    await page.setViewportSize({ width, height: 800 });
    await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    await expect.poll(() => cutTables(page)).toEqual([]);
    // Firefox cannot be told the system's theme.
    if (test.info().project.name === "firefox") continue;
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}-${width}.png`,
        fullPage: true,
      });
    if (isOnlyPictured) continue;
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${name}: ${id}: ${node.html} ${node.failureSummary}`),
      ),
    ).toEqual([]);
  }
}

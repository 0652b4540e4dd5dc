// The page that `--html` writes.
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect } from "@playwright/test";

import { card, downloaded, example, go, heading, HOSTILE, inspect, ROOT, stat, test } from "./stack";

const BYTES_MAX = 2_000_000;
const NAME = `${HOSTILE}</script><!-- $& REPORT_CONTENTS`;
/** Enough for every kind of figure, and soon done. */
const SHORTENED = { combat: "200", physics: "12", python: "300", wasm: "2000" };
const EXAMPLES = readdirSync(join(ROOT, "examples"), { recursive: true }).filter((name) =>
  /\.(toml|simc)$/.test(name),
);

/** Opens a report, and holds it against its result. */
async function read(stack, visit, name, result) {
  const path = join(stack.home, name);
  expect(statSync(path).size).toBeLessThan(BYTES_MAX);
  const page = await visit("about:blank");
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await expect(page.getByTestId("digest")).toHaveText(result.digest);
  await expect(heading(page, NAME)).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);
  await expect(page.locator(".chart:empty")).toHaveCount(0);
  await expect(card(page, "Assumptions")).toContainText(result.intent_hash);
  for (const warning of result.warnings)
    await expect(page.locator("main")).toContainText(warning.replaceAll("`", ""));
  await expect(stat(page, "Iterations")).toHaveText(result.iterations.toLocaleString("en"));

  const { metrics } = result.variants.find(({ rank }) => rank === 1) ?? result.variants[0];
  for (const [metric, { mean, error }] of Object.entries(metrics).slice(0, 12)) {
    if (mean === null) continue;
    const text = await card(page, metric).locator(".mean, .figure").innerText();
    const shown = parseFloat(text.replace(/[~,]/g, ""));
    // It is rounded within its error, or else to two digits.
    expect(Math.abs(shown - mean), `${metric}: ${text}`).toBeLessThanOrEqual(
      error ? error / 10 : Math.abs(mean) / 20,
    );
  }
  expect(requests.filter((url) => !/^(file|data):/.test(url))).toEqual([]);
  expect(requests.filter((url) => url.startsWith("file:")).length).toBeLessThan(2);
  return page;
}

test("run, submit, result and the portal write one report @firefox", async ({ stack, signIn, visit }) => {
  const portal = await signIn("--slots", "1");
  const file = stack.write(
    "job.toml",
    `name = "${NAME}"\niterations = 2000\nseed = 9007199254740993\nobjective = "tiny"
    inputs.z.normal = { mean = 0, std_dev = 1.5 }\ninputs.k = 0\nvariants."${HOSTILE}".inputs.k = 1
    metrics = { tiny = "1e-12 * (z + k)", huge = "1e12 * (5 + z)", root = "sqrt(z + 2)" }`,
  );
  const result = await stack.json("run", file, "--html", "run.html");
  await stack.muster("submit", file, "--html", "submit.html");
  const [{ id }] = await stack.json("jobs");
  await stack.muster("result", id, "--html", "result.html");
  await go(portal, `/jobs/${id}`);
  stack.write("portal.html", await downloaded(portal, "Report"));
  for (const name of ["submit", "result", "portal"])
    await (await read(stack, visit, `${name}.html`, result)).close();

  const page = await read(stack, visit, "run.html", result);
  await expect(page.locator(".answer")).toContainText(`Of 2 variants, ${HOSTILE} is the best`);
  await expect(card(page, "Assumptions")).toContainText(/std_dev = 1.5\).*9007199254740993/);
  expect(JSON.parse(await downloaded(page, "JSON"))).toEqual(result);
  await inspect(page, "report");
});

test("a report that cannot be written is refused before the job runs", async ({ stack }) => {
  const endless = example("shaft.toml", "1_000_000_000_000");
  const file = stack.write("job.toml", endless);
  for (const [path, why] of Object.entries({
    "job.toml": "not a web page",
    ".": "a folder",
    "no/a.html": "not found",
  }))
    await expect(stack.muster("run", file, "--html", path)).rejects.toThrow(why);
  await expect(stack.muster("submit", file, "--detach", "--html", "a.html")).rejects.toThrow(
    "--detach does not wait",
  );
  expect(readFileSync(join(stack.home, file), "utf8")).toBe(endless);
  expect(existsSync(join(stack.home, "a.html"))).toBe(false);
});

for (const name of EXAMPLES) {
  test(`the report of ${name} is small, asks for nothing, and has the result's figures @slow`, async ({
    stack,
    visit,
  }) => {
    cpSync(join(ROOT, "examples"), stack.home, { recursive: true });
    cpSync("src/engine/built/model.wasm", join(stack.home, "wasm/model.wasm"));
    const text = example(name, process.env.WHOLE_EXAMPLES ? undefined : SHORTENED[name.split("/")[0]]);
    stack.write(
      name,
      text.replace(/^(name = |mage=)".*"/m, (_, key) => `${key}"${NAME}"`),
    );
    const result = await stack.json("run", name, "--html", "report.html");
    const page = await read(stack, visit, "report.html", result);
    await inspect(page, `report-${name.replace(/\W/g, "-")}`);

    await page.emulateMedia({ media: "print", colorScheme: "dark" });
    await page.setViewportSize({ width: 690, height: 800 });
    await expect(page.locator("body")).toHaveCSS("color", "rgb(26, 28, 35)");
    await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBe(690);
    if (process.env.SCREENSHOTS)
      await page.pdf({ path: `${process.env.SCREENSHOTS}/${name.replace(/\W/g, "-")}.pdf` });
  });
}

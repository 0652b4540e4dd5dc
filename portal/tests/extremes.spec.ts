// Long names, and values from 1e-12 to 1e12, on a desktop and on a phone.
import { pathToFileURL } from "node:url";

import { expect } from "@playwright/test";

import { card, ENDLESS, example, go, inspect, pageOf, paste, rowsOf, saved, test } from "./stack";

const NOISE = "inputs.z.normal = { mean = 0, std_dev = 1 }";
const LONG = "the_thickness_of_the_insulation_under_the_roof_in_millimetres";
const PHONE = { width: 390, height: 800 };

const marks = (scope, mark) => scope.locator(`[role="img"] [aria-label="${mark}"] > *`);

async function reportOf(stack, visit, file) {
  await stack.muster("run", stack.write("job.toml", file), "--html", "report.html");
  const page = await visit(pathToFileURL(`${stack.home}/report.html`).href);
  await expect(page.getByTestId("digest")).toBeVisible();
  return page;
}

/** It waits until the charts are drawn again. */
async function onPhone(page) {
  await page.setViewportSize(PHONE);
  const widths = () =>
    page.locator(".chart > svg").evaluateAll((all) => all.map((svg) => svg.width.baseVal.value));
  await expect.poll(async () => Math.max(...(await widths()))).toBeLessThan(PHONE.width);
}

/** The numbers with an exponent that stand on more than one line. */
const brokenNumbers = (page) =>
  page.locator("main").evaluate((main) => {
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    const broken = [];
    while (texts.nextNode()) {
      for (const match of texts.currentNode.data.matchAll(/[\d.]+e-\d+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, match.index);
        range.setEnd(texts.currentNode, match.index + match[0].length);
        if (range.getClientRects().length > 1) broken.push(match[0]);
      }
    }
    return broken;
  });

test("no table is cut off, and no line ends inside a number @firefox", async ({ stack, visit }) => {
  const page = await reportOf(
    stack,
    visit,
    `iterations = 2000\nsteps = 4\nobjective = "y"\ninputs.${LONG} = 1e-12
    inputs.z = { normal = { mean = 0, std_dev = 1e-12 }, each_step = true }
    series.walk = { start = "1e12", next = "walk + 1e23 * z" }
    metrics = { y = "${LONG} + sum(z)", whole = "1e12 + sum(z > 0)" }
    sweep.inputs.${LONG} = [2e-12, 4.5e-12]`,
  );
  await inspect(page, "extreme-tables");
  const name = page.getByRole("table", { name: "Variants" }).getByRole("button").first();
  expect((await name.boundingBox()).width).toBeGreaterThan(200);
  expect(await brokenNumbers(page)).toEqual([]);
  await onPhone(page);
  expect(await brokenNumbers(page)).toEqual([]);

  await test.step("wherever a sentence's lines end, its figure stays with its error", async () => {
    const partedAt = await page.locator(".answer").evaluate((answer) => {
      const error = [...answer.querySelectorAll(".unbroken")].find((part) =>
        part.textContent.startsWith("±"),
      );
      return Array.from({ length: 30 }, (_, step) => 250 + 10 * step).filter((width) => {
        answer.style.width = `${width}px`;
        return error.offsetTop !== error.previousElementSibling.offsetTop;
      });
    });
    expect(partedAt).toEqual([]);
  });
});

test("six metrics side by side fit a screen and a sheet of paper", async ({ stack, visit }) => {
  const metrics = [-12, -9, -6, 6, 9, 12].map(
    (power, index) => `metrics.m${index} = "1e${power} * (5 + k * z)"`,
  );
  const page = await reportOf(
    stack,
    visit,
    `iterations = 2000\n${NOISE}\ninputs.k = 1\nvariants.wide.inputs.k = 2\n${metrics.join("\n")}`,
  );
  await inspect(page, "six-metrics");
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: 690, height: 800 });
  await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBe(690);
});

test("long names that start alike can be told apart", async ({ stack, visit }) => {
  const page = await reportOf(
    stack,
    visit,
    `iterations = 2000\nobjective = "${LONG}_x"\ninputs.k = 0\nvariants.${LONG}_up.inputs.k = 20
    inputs.${LONG}_a.normal = { mean = 0, std_dev = 2 }\ninputs.${LONG}_b.normal = { mean = 0, std_dev = 1 }
    metrics = { ${LONG}_x = "k + ${LONG}_a + ${LONG}_b", ${LONG}_y = "${LONG}_b" }`,
  );
  const curves = card(page, "The chance of exceeding");
  expect((await curves.getByLabel("Metric").boundingBox()).width).toBeGreaterThan(6 * LONG.length);
  await onPhone(page);
  await expect(marks(card(page, "Drivers"), "y-axis tick label")).toHaveText([
    /^the.*….*_a$/,
    /^the.*….*_b$/,
  ]);

  await test.step("each has a line's width, and its colour beside it", async () => {
    for (const name of [
      curves.locator("dt").first(),
      card(page, "Assumptions").locator("td.term", { hasText: LONG }).first(),
    ])
      expect((await name.boundingBox()).width).toBeGreaterThan(300);
    const swatch = await curves.locator(".legend i").first().boundingBox();
    const label = await curves.locator(".legend i + span").first().boundingBox();
    expect(label.x).toBeGreaterThan(swatch.x + swatch.width);
    expect(label.y).toBeLessThanOrEqual(swatch.y);
  });

  await test.step("a saved picture grows to hold them", async () => {
    const height = async () => (await saved(curves, "Save as a picture", page)).readUInt32BE(20);
    const narrow = await height();
    await page.setViewportSize({ width: 1280, height: 800 });
    await expect.poll(height).toBeLessThan(narrow);
  });

  await test.step("curves that lie far apart each cross the whole chart", async () => {
    const widths = await marks(curves, "line").evaluateAll((lines) =>
      lines.map((line) => line.getBBox().width),
    );
    expect(widths).toHaveLength(2);
    expect(Math.min(...widths)).toBeGreaterThan(0.85 * (await curves.getByRole("img").boundingBox()).width);
  });
});

test("a heat map has one cell a place, short labels, and tips that fit a phone", async ({ stack, visit }) => {
  const page = await reportOf(
    stack,
    visit,
    `iterations = 500\n${NOISE}\ninputs.${LONG} = 1e12\ninputs.k = 1\nmetrics.y = "k * ${LONG} + 1e11 * z"
    sweep.inputs = { ${LONG} = { from = 1e12, to = 2e12, steps = 4 }, k = [1, 2] }`,
  );
  await expect(card(page, "Assumptions")).toContainText("from = 1e12, to = 2e12, steps = 4");
  const sweep = card(page, "The sweep");
  await sweep.getByLabel("Across").selectOption(`inputs.${LONG}`);
  await expect(marks(sweep, "x-axis tick label")).toHaveText(["1e12", "1.333e12", "1.667e12", "2e12"]);
  await expect(marks(sweep, "text")).toHaveCount(8);
  await onPhone(page);
  await marks(sweep, "cell").first().hover({ force: true });
  const tip = marks(sweep, "tip");
  await expect(tip).toContainText(/metres = \d/);
  await expect(tip.locator("text")).toBeInViewport({ ratio: 1 });
});

test("a histogram keeps its scale and its labels, and a constant has one value", async ({ stack, visit }) => {
  const page = await reportOf(
    stack,
    visit,
    `iterations = 3000\n${NOISE}\nquantiles = [0.4, 0.5, 0.99865]
    metrics = { far = "1e12 + z", capped = "min(z, 1)", fixed = "5555555505000" }`,
  );
  await expect(card(page, "fixed").locator("dd")).toHaveText(["5,555,555,505,000"]);
  await onPhone(page);
  await expect(marks(card(page, "far"), "x-axis tick label")).toHaveCount(2);
  const capped = card(page, "capped");
  await expect(marks(capped, "text")).toHaveText(["median", "99.865%"]);
  await expect(capped.locator('[aria-label="rule"][stroke-dasharray] line')).toHaveCount(2);
  const label = await marks(capped, "text").last().boundingBox();
  const chart = await capped.getByRole("img").boundingBox();
  expect(label.x + label.width).toBeLessThanOrEqual(chart.x + chart.width);
});

test("assumptions read in order, and a fight is timed in round minutes", async ({ stack, visit }) => {
  const page = await reportOf(
    stack,
    visit,
    `seed = 1000000\ninputs.u.uniform = { min = 1e-12, max = 1e12 }\n${example("combat/own-spec.toml", 50)}`,
  );
  expect(await rowsOf(page, "Assumed: Inputs")).toEqual([["u", "uniform (min = 1e-12 max = 1e12)"]]);
  expect(await rowsOf(page, "Assumed: Settings")).toContainEqual(["seed", "1000000"]);
  await expect(card(page, "Assumptions")).toContainText(
    "[(cast = gash, if = dot.gash.refreshable), (cast = ",
  );
  const heads = page.getByRole("table", { name: "Assumed: Inputs" }).locator("thead");
  await expect(heads).not.toHaveCSS("background-color", "rgba(0, 0, 0, 0)");
  await expect(marks(card(page, "Damage over the fight"), "x-axis tick label").nth(2)).toHaveText("1:00");
});

test("a preview shows both of two far values, and a phone's list says how far a job is", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "0");
  await paste(
    page,
    'iterations = 10\ninputs.x.choice = { values = [1e-12, 1e12], weights = [1, 1] }\nmetrics.y = "x"',
  );
  await expect(card(page, "Inputs").getByRole("img", { name: "Draws of x" }).locator("rect")).toHaveCount(2);

  await stack.submit(ENDLESS);
  await page.setViewportSize(PHONE);
  await go(page, "/jobs");
  await expect(page.getByRole("table", { name: "Jobs" }).getByText("0%")).toBeVisible();
});

test("a long user's name leaves room for a job's, and for the links to pages", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const user = await stack.user(LONG);
  await user.submit(ENDLESS.replace(/^name = .*/m, `name = "${LONG}"`));
  const page = await pageOf(user, visit);
  const name = page.getByRole("table", { name: "Jobs" }).getByRole("link");
  expect((await name.boundingBox()).width).toBeGreaterThan(250);
  await page.setViewportSize({ width: 800, height: 800 });
  await expect(page.getByRole("link", { name: "Local runs" })).toBeInViewport({ ratio: 1 });
});

test("a remark under a figure takes two lines at most", async ({ stack, visit }) => {
  const page = await reportOf(stack, visit, example("insurance.toml"));
  const remarks = page.getByRole("table", { name: "Variants" }).locator(".remark");
  await expect(remarks).toHaveCount(3);
  for (const remark of await remarks.all()) expect((await remark.boundingBox()).height).toBeLessThan(40);
});

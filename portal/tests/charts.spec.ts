import { expect } from "@playwright/test";

import { card, example, inspect, rowsOf, saved, show, stat, test } from "./stack";

const NOISE = "inputs.z.normal = { mean = 0, std_dev = 1 }";
const LONG = "the_thickness_of_the_insulation_under_the_roof_in_millimetres";

const drawn = (scope, mark) => scope.locator(`[role="img"] [aria-label="${mark}"] > *`);
const figureIn = (text) => parseFloat(text.replace(/^\D+/, ""));

test("a result is drawn as curves, a heat map, a fan and a tornado, each of which can be saved @firefox", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");

  await test.step("the chance of exceeding, with variants overlaid", async () => {
    const { variants } = await show(
      stack,
      page,
      `iterations = 50_000\nobjective = "y"\n${NOISE}\ninputs.k = 0\nvariants.up.inputs.k = 1
      metrics = { y = "k + z", beyond = "y > 1.3", whole = "round(y)", two = "whole > 1" }`,
    );
    const curves = card(page, "The chance of exceeding");
    await expect(drawn(curves, "line")).toHaveCount(2);
    await curves.getByLabel("Value", { exact: true }).fill("1.3");
    for (const { name, metrics } of variants) {
      await expect(stat(curves, name)).toContainText("about");
      expect(
        Math.abs(figureIn(await stat(curves, name).innerText()) / 100 - metrics.beyond.mean),
      ).toBeLessThan(0.006);
    }
    await curves.getByLabel("Metric").selectOption("whole");
    await curves.getByLabel("Value", { exact: true }).fill("1");
    await expect(stat(curves, "up")).toHaveText(await card(page, "two").locator(".figure").innerText());

    const picture = await saved(curves, "Save as a picture", page);
    expect(picture.subarray(1, 4).toString()).toBe("PNG");
    expect(picture.length).toBeGreaterThan(20_000);
  });

  await test.step("a value that a quarter of the iterations have", async () => {
    await show(
      stack,
      page,
      `iterations = 5000\nquantiles = [0.05, 0.5]\n${NOISE}\nmetrics.left = "max(0, z + 0.67)"`,
    );
    const curves = card(page, "The chance of exceeding");
    await curves.getByLabel("Value", { exact: true }).fill("0");
    await expect(stat(curves, "Chance")).toHaveText(/^between [67]\d% and 95\.0% of the iterations$/);
    await expect(curves).toContainText("the shaded box");
  });

  await test.step("a sweep with long names", async () => {
    await show(
      stack,
      page,
      `iterations = 500\n${NOISE}\ninputs.${LONG} = 0\ninputs.price = 0\nmetrics.y = "1e12 * (${LONG} - price + z)"
      variants.apart.metrics.y = "-1e15"
      sweep.inputs = { ${LONG} = [1, 2, 3], price = [1e-12, 1e-6, 1, 5] }`,
    );
    const sweep = card(page, "The sweep");
    await expect(drawn(sweep, "cell")).toHaveCount(12 + 1);
    await inspect(page, "heat-map");
    await sweep.getByLabel("Up", { exact: true }).selectOption("nothing else");
    await expect(drawn(sweep, "line")).toHaveCount(1);

    const row = page.getByRole("table", { name: "Variants" }).locator("tbody tr").first();
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      const delta = row.locator('[data-title="Against baseline"]');
      await delta.scrollIntoViewIfNeeded();
      await expect(delta).toBeInViewport({ ratio: 0.99 });
      const spills = (cells) =>
        cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent);
      expect(await row.locator("td").evaluateAll(spills)).toEqual([]);
    }
  });

  await test.step("a series", async () => {
    await show(
      stack,
      page,
      `iterations = 1000\nsteps = 12\ninputs.z = { normal = { mean = 0, std_dev = 1e-12 }, each_step = true }
      series.walk = { start = "0", next = "walk + z" }\nmetrics.end = "last(walk)"`,
    );
    await expect(drawn(card(page, "walk by step"), "area").first()).toBeVisible();
    await expect(card(page, "walk by step").getByRole("img")).toContainText("5e-12");
  });

  await test.step("drivers", async () => {
    const { drivers } = await show(stack, page, example("ishigami.toml"));
    const rows = await rowsOf(page, "Drivers");
    expect(rows.map(([name]) => name)).toEqual(Object.keys(drivers));
    for (const [name, first, total] of rows) {
      expect(figureIn(first)).toBeCloseTo(drivers[name].first.mean, 2);
      expect(figureIn(total)).toBeCloseTo(drivers[name].total.mean, 2);
    }
    await expect(drawn(card(page, "Drivers"), "bar")).toHaveCount(2 * rows.length);
  });

  await test.step("a rare event", async () => {
    const file = `variants.wider.inputs.width = 62\n${example("cantilever.toml")}`;
    const { rare_event, variants } = await show(stack, page, file);
    const [, wider] = await rowsOf(page, "Chances of the rare event");
    expect(figureIn(wider[1]) / variants[1].rare_event.probability).toBeCloseTo(1, 1);
    const [, chance] = /is below zero is (\S+)/.exec(await page.locator(".answer").innerText());
    expect(Number(chance) / rare_event.probability).toBeCloseTo(1, 1);
    expect((await rowsOf(page, "Ways to fail")).map((row) => Number(row[2]))).toEqual(
      rare_event.ways.map(({ iteration }) => iteration),
    );
  });
});

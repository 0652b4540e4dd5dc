// What a job's page says of its result.
import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { button, card, downloaded, go, heading, HOSTILE, inspect, rowsOf, show, stat, test } from "./stack";

const NOISE = "inputs.z.normal = { mean = 0, std_dev = 1 }";

const bars = (scope) => scope.locator('[aria-label="rect"] rect');
const ticks = (scope) => scope.locator('[aria-label="x-axis tick label"] text');
const variants = (page) => page.getByRole("table", { name: "Variants" });
const cells = (page, name) =>
  variants(page)
    .getByRole("row")
    .filter({ has: button(page, name) })
    .getByRole("cell");

test("figures have the digits of their intervals, as on the command line", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1");
  const { id } = await show(
    stack,
    page,
    `iterations = 1000\n${NOISE}\ninputs.flood.bernoulli.p = 0.00001
    inputs.fee.choice = { values = [37.5, 90000], weights = [9, 1] }
    [metrics]
    never = "z > 5"
    amount = "if(z > 0, 1, 0)"
    paid = "fee"
    wild = "7.3 * exp(2.5 * z)"
    cost = "800 + 10 * z + flood * 3e8"
    root = "sqrt(z + 2)"
    gauge = "25 + z / 1000"
    tiny = "1e-10 * (5 + z)"`,
  );
  await expect(stat(page, "never (95%)")).toHaveText("0 (0 to 0.0037)");
  await expect(page.locator(".grid h2")).toHaveText("never amount paid wild cost root gauge tiny".split(" "));
  await expect(card(page, "never")).toContainText("The chance that it is true");
  await expect(bars(card(page, "amount"))).toHaveCount(2);
  await expect(stat(card(page, "paid"), "median")).toHaveText("37.5");
  await expect(card(page, "cost").locator("strong")).toHaveText(/^~800 rare draws: needs [\d,]+ iterations$/);
  expect(await page.locator(".notice", { hasText: "cost has no" }).innerText()).toMatch(/^cost /);
  await expect(card(page, "root").locator("strong")).toContainText("valid iterations only");
  await expect(page.getByRole("table", { name: "Invalid iterations" }).getByRole("row")).toHaveCount(2);
  await expect(stat(page, "Probes of the inputs' tails")).toBeVisible();

  const lines = (await stack.muster("result", id)).split("\n");
  for (const name of ["amount", "paid", "wild", "cost", "root", "gauge", "tiny"]) {
    const shown = [
      await card(page, name)
        .locator("strong")
        .evaluate((mean) => mean.firstChild.textContent),
    ];
    for (const label of ["std dev", "2.5%", "median", "97.5%"])
      shown.push(await stat(card(page, name), label).innerText());
    const printed = lines.find((line) => line.startsWith(`${name} `)).replace(/ \[.*\]/, "");
    expect(shown.map((figure) => figure.replaceAll(",", ""))).toEqual(printed.split(/ {2,}/).slice(1, 6));
  }
  await inspect(page, "figures");
});

test("each whole number has a bar, and values of any size have readable labels", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");
  await show(
    stack,
    page,
    `iterations = 200_000\n${NOISE}\ninputs.u.uniform = { min = 0, max = 1 }
    [metrics]
    die = "ceil(6 * u)"
    slot = "floor(120 * u)"
    rounded = "round(8 * z)"
    wide = "round(500 * z)"
    tiny = "1e-10 * (5 + z)"
    huge = "1e15 * (5 + z)"
    gauge = "25 + z / 1000"`,
  );
  await expect(ticks(card(page, "die"))).toHaveText(["1", "2", "3", "4", "5", "6"]);
  await expect(bars(card(page, "die"))).toHaveCount(6);
  await expect(bars(card(page, "slot"))).toHaveCount(120);
  for (const [name, label] of [
    ["rounded", /^-?\d+$/],
    ["tiny", /^\de-10$/],
    ["huge", /^\de15$/],
    ["gauge", /^2[45](\.\d{3})?$/],
  ]) {
    await expect(ticks(card(page, name)).nth(2)).toHaveText(label);
    const boxes = await bars(card(page, name)).evaluateAll((all) => all.map((bar) => bar.getBBox().height));
    // No gap and no spike in the middle half of a bell.
    const middle = boxes.slice(boxes.length * 0.3, boxes.length * 0.7);
    expect(middle.length).toBeGreaterThan(6);
    expect(Math.min(...middle)).toBeGreaterThan(Math.max(...boxes) / 10);
  }
  await inspect(page, "histograms");
});

test("only a winner is best, and a tournament's rows add up", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1");
  const tournament = `iterations = 100_000\nstrategy = "tournament"\n${NOISE}\ninputs.aim = 3`;
  await show(stack, page, `${tournament}\nmetrics.y = "-(z - aim)^2"\nsweep.inputs.aim = [0, 0.3, 1, 2]`);
  await expect(stat(page, "Best")).toHaveText("aim=0");
  const figure = async (name, column) => parseFloat(await cells(page, name).nth(column).innerText());
  expect((await figure("baseline", 2)) - (await figure("aim=0", 2))).toBeCloseTo(
    await figure("baseline", 3),
    1,
  );
  await expect(cells(page, "aim=1").nth(1)).toContainText(/dropped after \d/);
  await expect(cells(page, "aim=1").nth(2)).toBeEmpty();
  expect(await figure("aim=1", 3)).toBeLessThan(0);
  await button(page, "aim=1").click();
  await expect(
    page.getByText(/do not compare with a finalist's. Against the baseline, paired: \+\d/),
  ).toBeVisible();
  await inspect(page, "tournament");

  const { why_no_winner } = await show(
    stack,
    page,
    `${tournament}\nmetrics.y = "ln(z + aim - 1.5)"\nsweep.inputs.aim = [3.5, -50]`,
  );
  const why = why_no_winner.replaceAll("`", "");
  await expect(page.locator(".notice").first()).toHaveText(why);
  await expect(page.getByText(why)).toHaveCount(1);
  await expect(page.getByText("It could not decide its tournament")).toBeVisible();
  await expect(cells(page, "aim=-50").nth(1).locator(".badge")).toHaveText([/invalid/]);
  await expect(page.getByText(/^(gap to )?best/i)).toHaveCount(0);
  await inspect(page, "undecidable");
});

test("a sweep with no objective, and a cancelled comparison, show all variants", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");
  const sweep = `${NOISE}\ninputs.k = 0\nmetrics.up = "k + z"\nmetrics.down = "z - k"
    sweep.inputs.k = { from = 1, to = 14, steps = 14 }`;
  await show(stack, page, `iterations = 5000\n${sweep}`);
  await expect(variants(page).getByRole("row")).toHaveCount(16);
  await expect(cells(page, "k=14")).toHaveText(["k=14", /^1[34]\.\d+ ± /, /^-1[34]\.\d+ ± /, "5,000"]);
  await inspect(page, "sweep");

  const id = await stack.submit(`iterations = 1_000_000_000_000\nobjective = "up"\n${sweep}`);
  await go(page, `/jobs/${id}`);
  await expect(heading(page, "Convergence")).toBeVisible();
  await stack.muster("cancel", id);
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
  await expect(variants(page).getByRole("row").filter({ hasText: "±" })).toHaveCount(15);
  await expect(page.getByText(/^(best|leads)/i)).toHaveCount(0);
});

test("a series, its chosen quantiles and its outcomes have the command line's figures", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");
  const { id } = await show(
    stack,
    page,
    `iterations = 2000\nsteps = 30\nquantiles = [0.1, 0.995]\ntails = [0.05, 0.9]
    inputs.z = { normal = { mean = 0, std_dev = 1 }, each_step = true }
    series.walk = { start = "1234", next = "walk + 1 + z" }
    series.stuck = { start = "9876", next = "stuck + (z > 30)" }
    [metrics]
    end = "last(walk)"
    high = { value = "end", given = "end > 1264" }
    never = { value = "end", given = "end < 0" }
    ups = "sum(z > 1.5)"`,
  );
  await expect(card(page, "end").locator("dt")).toHaveText([
    "min",
    "10%",
    "99.5%",
    "max",
    "std dev",
    "mean below 5%",
    "mean beyond 90%",
  ]);
  await expect(card(page, "high")).toContainText(
    /of the [\d,]+ in 2,000 iterations where its condition held/,
  );
  await expect(card(page, "never")).toContainText("Its condition never held");
  expect((await rowsOf(page, "stuck by step")).at(-1).slice(0, 2)).toEqual([
    "30",
    expect.stringMatching(/^~?9876/),
  ]);

  const printed = (await stack.muster("result", id)).split("\n").map((line) => line.trim().split(/ {2,}/));
  const steps = await rowsOf(page, "walk by step");
  const outcomes = await rowsOf(page, "Outcomes of ups");
  const tail = (await stat(card(page, "end"), "mean beyond 90%").innerText()).replaceAll(",", "");
  expect([steps.length, outcomes[0][0]]).toEqual([11, "0"]);
  for (const row of [...steps, ...outcomes.map((row) => row.slice(0, 3)), ["end, mean beyond 90%", tail]])
    expect(printed).toContainEqual(row);
  await inspect(page, "series");
  await button(card(page, "walk by step"), "Show all").click();
  await expect(card(page, "walk by step").locator("tbody tr")).toHaveCount(31);
});

test("a quantile is ranked under a constraint, and a goal may be a value", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1");
  const sweep = `${NOISE}\ninputs.k = 1\nsweep.inputs.k = [2, 3, 4]
    metrics = { loss = "10 / k + z", cost = "k + z / 10" }`;
  const limited = (limit, iterations = 5000) => `iterations = ${iterations}\n${sweep}
    objective = "quantile(loss, 0.99)"\ngoal = "minimize"\nsubject_to = "cost < ${limit}"`;
  await show(stack, page, limited(3.5));
  await expect(stat(page, "Best")).toHaveText("k=3");
  await expect(stat(page, "quantile(loss, 0.99) (95%)")).toHaveText(/^5\.[5-7]/);
  await expect(cells(page, "k=2").nth(2)).toHaveText(/^7\.[2-4]/);
  await expect(cells(page, "k=4").nth(1).locator(".badge")).toHaveText(["fails cost < 3.5"]);
  await expect(card(page, "Objective and constraints").locator(".badge")).toHaveText(["holds"]);
  await expect(card(page, "cost")).toContainText(/against the baseline's, paired: \+(2|1\.99)/);
  await inspect(page, "constraint");

  await show(stack, page, limited(0));
  await expect(page.locator(".notice").first()).toContainText("no variant meets");
  await expect(page.getByText(/^(gap to )?(best|lead)/i)).toHaveCount(0);

  await show(stack, page, `iterations = 5000\n${sweep}\nobjective = "loss"\ngoal.closest_to = 3.2`);
  await expect(stat(page, "Best")).toHaveText("k=3");
  await expect(
    page.getByText("closest to 3.2 first. Differences are of the distance from 3.2."),
  ).toBeVisible();
  await expect(page.getByText("The worst")).toHaveCount(0);

  const id = await stack.submit(limited(3.5, "1_000_000_000_000"));
  await go(page, `/jobs/${id}`);
  await expect(card(page, "Convergence")).toContainText("quantile(loss, 0.99)");
  await stack.muster("cancel", id);
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
  await expect(cells(page, "k=2").nth(1)).toHaveText(/^7\.[2-4]/);
  await expect(card(page, "Objective and constraints").locator(".badge")).toHaveText(["cannot tell yet"]);
});

test("a failed job shows its figures so far, and a program's reasons are text", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1", "--allow-commands");
  stack.write(
    "model.py",
    `import json, sys
for line in sys.stdin:
    request = json.loads(line)
    assert request["iteration"] < 2500
    reason = "${HOSTILE} \`no\` \\x07root"
    print(json.dumps({"error": reason} if request["iteration"] % 10 == 3 else {"y": request["inputs"]["x"]}))`,
  );
  const id = await stack.submit(`iterations = 3000\nschedule.chunk_iterations = 500
    inputs.x.uniform = { min = 0, max = 1 }\nvariants.wide.inputs.x.uniform.max = 4
    model = { kind = "command", command = ["python3", "model.py"], files = ["model.py"], outputs = ["y"] }`);
  await go(page, `/jobs/${id}`);
  await expect(page.getByRole("alert")).toContainText("The job failed");
  await expect(page.getByText("These figures are provisional")).toBeVisible();
  await expect(cells(page, "wide").nth(1)).toHaveText(/^~?[12].*valid iterations only/);
  await expect(page.getByRole("table", { name: "Invalid iterations" })).toContainText(`${HOSTILE} \`no\` `);
  await expect(page.getByText(/rarer than 1 in [\d,]+ may have been missed/)).toBeVisible();
  expect((await downloaded(page, "CSV")).trim().split("\n")).toHaveLength(3);
  await inspect(page, "failed");
});

test("a result of the first release shows what it has", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1");
  const stored = JSON.parse(readFileSync("../tests/compatibility/0.1/contents.json", "utf8")).finished[0][1];
  // It spread the totals of two dice over 24 bins, like this.
  const counts = [1, 0, 2, 0, 3, 0, 0, 4, 0, 5, 0, 0, 6, 0, 5, 0, 4, 0, 0, 3, 0, 2, 0, 1];
  const { metrics } = stored.variants[0];
  metrics.dice = { ...metrics.margin, histogram: { low: 2, high: 12, counts } };
  await page.route("**/v1/jobs/*/result?*", (route) => route.fulfill({ json: stored }));
  await go(page, `/jobs/${await stack.submit(`iterations = 10\n${NOISE}\nmetrics.y = "z"`)}`);
  await expect(stat(page, "margin (95%)")).toHaveText("3.854 ± 0.047");
  await expect(stat(card(page, "margin"), "median")).toHaveText("3.93");
  await expect(card(page, "breaks")).toContainText("0.0010 (0.0000 to 0.0054)");
  await expect(variants(page)).toContainText(/dropped early.* ± /);
  await expect(bars(card(page, "dice"))).toHaveCount(11);
  await inspect(page, "first-release");
});

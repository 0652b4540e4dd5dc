import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { JOB_FILE } from "../src/editor/schema";
import { Draft, initSync } from "../src/engine/built/engine.js";
import { button, card, chooseExample, editor, example, inspect, paste, ROOT, test } from "./stack";

const MODELS = {
  formula: {},
  wasm: { module: "model.wasm", outputs: ["y"] },
  combat: { spec: "frost_mage" },
  physics: { bodies: { x: {} } },
};
const STRANGE = "0000";

/** The tables of fixed keys under this one. `x` stands for a name of the user's. */
function tablesOf({ keys, each, byKind }, path, kind) {
  const own = { ...keys, ...byKind?.[kind] };
  const inner = Object.entries(each ? { x: each } : own);
  return [
    ...(keys ? [{ path, keys: Object.keys(own) }] : []),
    ...inner.flatMap(([name, key]) => tablesOf(key, [...path, name], kind)),
  ];
}

function mistakeWith(kind, path, key) {
  const file = {
    iterations: 1,
    inputs: { x: 1 },
    metrics: { x: "1" },
    model: { kind, ...structuredClone(MODELS[kind]) },
  };
  const table = path.reduce(
    (outer, name) => (outer[name] = typeof outer[name] === "object" ? outer[name] : {}),
    file,
  );
  table[key] ??= 1;
  const draft = new Draft();
  draft.attach("model.wasm", readFileSync("src/engine/built/model.wasm"));
  return JSON.parse(draft.check(JSON.stringify(file), "null")).mistake?.message ?? "";
}

test("the editor offers the keys that the engine reads, and no others", () => {
  initSync({ module: readFileSync("src/engine/built/engine_bg.wasm") });
  const reader = readFileSync(join(ROOT, "engine/core/src/intent/job_file.rs"), "utf8");
  const topKeys = /const JOB_FILE_KEYS.*?= &\[(.*?)\]/s.exec(reader)[1].match(/\w+/g);
  // Programs write these.
  const unoffered = ["artifacts", "extends", "unmodelled", "stale_totals", "notes"];
  const offered = (keys) => keys.filter((key) => !unoffered.includes(key));
  expect(Object.keys(JOB_FILE.keys).sort()).toEqual(offered(topKeys).sort());

  const faults = [];
  let compared = 0;
  for (const kind of Object.keys(MODELS)) {
    const tables = tablesOf(JOB_FILE, [], kind).filter(
      ({ path }) => kind === "formula" || path[0] === "model",
    );
    for (const { path, keys } of tables) {
      const isUnknown = (key) => new RegExp(`unknown \\w+ \`${key}\``).test(mistakeWith(kind, path, key));
      const listed = /known here: (.*)/.exec(mistakeWith(kind, path, STRANGE))?.[1].match(/\w+/g) ?? [];
      const missing = offered(listed).filter((key) => !keys.includes(key));
      faults.push(
        ...[...missing, ...keys.filter(isUnknown)].map((key) => `${kind}: ${[...path, key].join(".")}`),
      );
      compared += Number(isUnknown(STRANGE));
    }
  }
  expect(faults).toEqual([]);
  expect(compared).toBeGreaterThan(50);
});

test("the editor completes keys, previews inputs, and names its own boxes @firefox", async ({
  stack,
  visit,
}) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  const complete = async (typed, offered) => {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: new RegExp(`^${offered}`) }).click();
  };
  await paste(page, 'iterations = 10\nmetrics.y = "gap"\n');
  await complete("sampl", "sampling");
  await complete(' = "so', '"sobol"');
  await complete("\n[inp", "inputs");
  await complete("]\ngap = { logn", "lognormal");
  await complete(" = { mean = 5e-9, std", "std_dev");
  await page.keyboard.type(" = 1e-9 } }");
  await expect(editor(page)).toContainText(
    'sampling = "sobol"[inputs]gap = { lognormal = { mean = 5e-9, std_dev =',
  );
  const preview = card(page, "Inputs").getByRole("img", { name: "Draws of gap" });
  await expect(preview).toContainText("6e-9");
  expect(await preview.locator("rect").count()).toBeGreaterThan(15);
  await inspect(page, "previews");

  await paste(page, `${example("combat/frost.simc", 10)}race=murloc\n`);
  await expect(page.locator(".verdict")).toContainText('tick "Allow what is not modelled"');
  await expect(page.locator(".verdict")).not.toContainText("--");
  await page.getByLabel("Allow what is not modelled").check();
  await expect(page.locator(".verdict")).toContainText(/^A combat job/);
});

test("each example in the editor is a job, with the files that it needs", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  await button(page, "Examples").click();
  const names = await page.locator(".choices button").allTextContents();
  expect(names.length).toBeGreaterThan(15);
  await page.keyboard.press("Escape");
  for (const name of names) {
    // A mistake in between, so that one example's verdict cannot pass for the next one's.
    await paste(page, "[");
    await expect(page.locator(".verdict.bad")).toBeVisible();
    await chooseExample(page, name);
    await expect(page.locator(".verdict"), name).toContainText(/^A \w+ job/);
  }
});

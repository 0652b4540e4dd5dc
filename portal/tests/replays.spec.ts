// Single iterations, played again in the tab.
import { expect } from "@playwright/test";

import { button, card, example, runInTab, stat, test } from "./stack";
import { look, NO_GRID } from "./view";

const scene = (bodies, more = "") => `iterations = 200\nmetrics.height = "ball.y"\n${more}
  [model]\nkind = "physics"\nduration = 2\n${bodies}`;

async function seek(page, secs) {
  const time = page.getByRole("slider", { name: "Time" });
  await expect(button(page, "Play")).toBeEnabled();
  await time.fill(String(secs));
}

test("a replay keeps its bodies in sight, draws the ground that there is, and plays only what ran @slow", async ({
  stack,
  visit,
}) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  await page.emulateMedia({ reducedMotion: "reduce" });
  const colourful = async () => (await look(page)).colourful;

  await test.step("a ball that is thrown upward, with no floor", async () => {
    const mass = "inputs.mass.uniform = { min = -0.1, max = 1 }";
    await runInTab(page, scene('bodies.ball = { velocity = [0, 40, 0], mass = "mass" }', mass));
    await button(page, "Highest").click();
    await seek(page, 1.9);
    await expect.poll(colourful).toBeGreaterThan(1000);
    expect((await look(page)).lines).toBeLessThan(NO_GRID);
  });

  await test.step("an invalid iteration, and one that never ran", async () => {
    await button(page, "The first invalid").click();
    await expect(card(page, "Replay")).toContainText(/nothing to play: it is invalid: .*mass/);
    await expect.poll(colourful).toBe(0);
    await page.getByLabel("Iteration", { exact: true }).fill("999999");
    await expect(card(page, "Replay")).toContainText("the job ran iterations 0 to 199");
    await expect(card(page, "Replay")).not.toContainText("same bits");
    await expect(button(page, "Play")).toBeDisabled();
  });

  await test.step("a slope", async () => {
    await runInTab(
      page,
      scene("bodies.ball.position = [0, 1, 0]\nbodies.hill.shape.plane.normal = [1, 2, 0]"),
    );
    await seek(page, 1);
    await expect.poll(async () => (await look(page)).lines).toBeGreaterThan(NO_GRID);
    const { leftTop, rightTop } = await look(page);
    expect(rightTop - leftTop).toBeGreaterThan(50);
  });

  await test.step("the die has pips", async () => {
    await runInTab(page, example("physics/die.toml", 4));
    await seek(page, 0);
    await button(page, "Zoom in").click();
    await expect.poll(async () => (await look(page)).black).toBeGreaterThan(20);
  });

  await test.step("every Galton ball ends in a bin, and no other would count", async () => {
    await runInTab(page, example("physics/galton.toml", 30));
    await expect(page.getByTestId("digest")).toBeVisible();
    await expect(card(page, "in_a_bin").locator(".figure")).toHaveText(/^1 \(/);
    await runInTab(page, example("physics/galton.toml", 3).replace('["release", 2.4, 0]', "[3, 2.4, 0]"));
    await expect(card(page, "bin")).toContainText("Its condition never held");
    await expect(stat(page, "Iterations")).toHaveText("3");
  });

  await test.step("a rotation that is a table has its casts on the timeline", async () => {
    await runInTab(page, example("combat/own-spec.toml", 20));
    const timeline = page.getByRole("img", { name: "When each spell is cast" });
    await expect(timeline).toContainText(/gash.*thrust/);
    expect(await timeline.locator('[aria-label="tick"] line').count()).toBeGreaterThan(50);
  });
});

import { expect } from "@playwright/test";

import { button, go, heading, inspect, stat, test } from "./stack";
import { look, NO_GRID } from "./view";

test("a click in a world spawns a body, and another pushes one", async ({ stack, visit }) => {
  const page = await visit((await stack.up("--slots", "1")).signInLink);
  await page.getByRole("link", { name: "Worlds" }).click();
  await expect(heading(page, "No worlds yet")).toBeVisible();
  await inspect(page, "worlds-empty");
  await button(page, "New world").click();
  await page.getByLabel("Name").fill("Skittles");
  await button(page, "Create").click();
  await expect(heading(page, "Skittles")).toBeVisible();
  await expect(button(page, "Push the newest")).toBeEnabled();
  const id = page.url().split("/").pop();
  const bodies = async () => (await stack.json("world", "bodies", id)).bodies;
  await expect(stat(page, "Bodies")).toHaveText("25");

  // The wall is in the middle of the view, with open ground before it.
  const view = page.getByRole("img", { name: "The world" });
  const { width, height } = await view.boundingBox();
  await view.click({ position: { x: width / 2 - 100, y: height * 0.85 } });
  await expect(stat(page, "Bodies")).toHaveText("26");
  await expect.poll(async () => (await bodies()).at(-1).position[1]).toBeLessThan(0.6);
  expect((await bodies()).filter(({ position }) => position[2] < -1)).toEqual([]);
  await view.click({ position: { x: width / 2 + 12, y: height / 2 - 30 } });
  await expect.poll(async () => (await bodies()).some(({ position }) => position[2] < -1)).toBe(true);
  await expect(stat(page, "Contacts seen")).not.toHaveText("0");

  await button(page, "Pause").click();
  await expect(page.getByText("paused", { exact: true })).toBeVisible();
  await inspect(page, "world");
  await page.getByRole("link", { name: "Worlds" }).click();
  await expect(page.getByRole("link", { name: "Skittles" })).toBeVisible();
  await inspect(page, "worlds");
  await page.getByRole("link", { name: "Skittles" }).click();
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(heading(page, "No worlds yet")).toBeVisible();
});

test("a world is framed without its strays, and its newest body is pushed and removed @slow", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");
  const id = await stack.muster("world", "create");
  const spawn = (bodies) => stack.muster("world", "spawn", id, JSON.stringify(bodies));
  const bodies = async () => (await stack.json("world", "bodies", id)).bodies;
  const cube = (x) => ({ shape: { cuboid: { half_extents: [0.5, 0.5, 0.5] } }, position: [x, 0.5, 0] });
  await spawn([{ shape: { plane: {} } }, cube(-2), cube(0), { position: [900, 0.5, 0] }, cube(2)]);
  await go(page, `/jobs/${await stack.submit('iterations = 10\nmetrics.y = "1"')}`);
  await expect(page.getByText(/^Waiting: worlds hold every slot/)).toBeVisible();

  await go(page, `/worlds/${id}`);
  const size = async () => (await look(page)).colourful;
  await expect.poll(size).toBeGreaterThan(2000);
  const fitted = await size();
  await page.getByRole("img", { name: "The world" }).press("+");
  await expect.poll(size).toBeGreaterThan(1.5 * fitted);
  await page.keyboard.press("-");
  await page.keyboard.press("-");
  await expect.poll(size).toBeLessThan(0.7 * fitted);
  await button(page, "Fit the view").click();
  await expect.poll(async () => Math.abs((await size()) / fitted - 1)).toBeLessThan(0.05);

  // The newest that moves is the cube at 4: one body after it is gone, and another is fixed.
  await spawn([cube(4), cube(6), { ...cube(8), kind: "fixed" }]);
  await stack.muster("world", "remove", id, "7");
  const pushed = async () => (await bodies()).filter(({ position }) => position[2] < -1).map(({ id }) => id);
  await button(page, "Push the newest").click();
  await expect.poll(pushed).toEqual([6]);
  await button(page, "Remove the newest").click();
  await button(page, "Push the newest").click();
  await expect.poll(pushed).toEqual([5]);
  expect((await bodies()).map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 8]);

  await stack.muster("world", "remove", id, "1");
  await spawn([{ ...cube(0), kind: "kinematic" }]);
  await expect.poll(async () => (await look(page)).lines).toBeLessThan(NO_GRID);
});

import { expect } from "@playwright/test";

import { button, heading, inspect, test } from "./stack";

test("a click in a world spawns a body, and another pushes one", async ({ stack, visit }) => {
  const page = await visit((await stack.up("--slots", "1")).signInLink);
  await page.getByRole("link", { name: "Worlds" }).click();
  await expect(heading(page, "No worlds yet")).toBeVisible();
  await inspect(page, "worlds-empty");
  await button(page, "New world").click();
  await expect(button(page, "Push the newest")).toBeEnabled();
  const id = page.url().split("/").pop();
  const bodies = async () => (await stack.json("world", "bodies", id)).bodies;
  const figure = (label) => page.locator("dt", { hasText: label }).locator("+ dd");
  await expect(figure("Bodies")).toHaveText("25");

  // The wall is in the middle of the view, with open ground before it.
  const view = page.getByRole("img", { name: "The world, live" });
  const { width, height } = await view.boundingBox();
  await view.click({ position: { x: width / 2 - 100, y: height * 0.85 } });
  await expect(figure("Bodies")).toHaveText("26");
  await expect.poll(async () => (await bodies()).at(-1).position[1]).toBeLessThan(0.6);
  expect((await bodies()).filter(({ position }) => position[2] < -1)).toEqual([]);
  await view.click({ position: { x: width / 2 + 12, y: height / 2 - 30 } });
  await expect.poll(async () => (await bodies()).some(({ position }) => position[2] < -1)).toBe(true);
  await expect(figure("Contacts seen")).not.toHaveText("0");

  await button(page, "Pause").click();
  await expect(page.getByText("paused", { exact: true })).toBeVisible();
  await inspect(page, "world");
  await page.getByRole("link", { name: "Worlds" }).click();
  await expect(page.getByRole("link", { name: "Playground" })).toBeVisible();
  await inspect(page, "worlds");
  await page.getByRole("link", { name: "Playground" }).click();
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(heading(page, "No worlds yet")).toBeVisible();
});

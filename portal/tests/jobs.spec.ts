import { expect } from "@playwright/test";

import {
  button,
  downloaded,
  ENDLESS,
  example,
  excuseFailedRequests,
  go,
  handout,
  heading,
  HOSTILE,
  inspect,
  paste,
  test,
} from "./stack";

test("the link of muster up signs in, and a job is submitted, watched and read @firefox", async ({
  stack,
  visit,
}) => {
  const page = await visit((await stack.up("--slots", "0")).signInLink);
  await expect(heading(page, "No jobs yet")).toBeVisible();
  await inspect(page, "jobs-empty");

  const file = example("newsvendor.toml", 20_000);
  await paste(page, `# ünïcode 🎲\n${file.replace("lognormal", "lognormel")}`);
  await expect(page.getByRole("status")).toContainText(/Line 10: .*did you mean lognormal/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("lognormel");
  await inspect(page, "new");
  await paste(page, file);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByText(/Waiting: .*node/)).toBeVisible();

  await stack.node("worker");
  await expect(page.getByTestId("digest")).toHaveText(await stack.nativeDigest(file));
  await expect(page.getByRole("table", { name: "Stat weights" })).toContainText("price");
  await expect(page.getByRole("table", { name: "Nodes" })).toContainText("worker");
  await inspect(page, "result");

  const id = page.url().split("/").pop();
  expect((await downloaded(page, "CSV")).trim()).toBe(await stack.muster("result", id, "--csv"));
  expect(JSON.parse(await downloaded(page, "JSON"))).toEqual(await stack.json("result", id));
  await stack.muster("verify", stack.write("receipt", await downloaded(page, "Receipt")));

  await button(page, "Sign out").click();
  await expect(heading(page, "Sign in")).toBeVisible();
  await expect
    .poll(async () => (await stack.json("token", "list")).find(({ label }) => label === "portal").status)
    .toBe("revoked");
  await inspect(page, "sign-in");
  await page.getByLabel("API token").fill(stack.env.MUSTER_TOKEN);
  await page.keyboard.press("Enter");
  await expect(page.getByTestId("digest")).toBeVisible();
});

test("a running job converges, catches up after the sentinel restarts, and is cancelled @firefox", async ({
  stack,
  visit,
  errors,
}) => {
  const page = await visit((await stack.up("--slots", "1")).signInLink);
  await expect(heading(page, "Jobs")).toBeVisible();
  await stack.submit(ENDLESS);
  await page.getByRole("link", { name: "Viscosity" }).click();
  await expect(heading(page, "Convergence")).toBeVisible();
  await expect(page.getByText(/about .* left/)).toBeVisible();
  await inspect(page, "running");

  expect(errors).toEqual([]);
  await stack.stop(stack.server);
  await expect(page.getByText("Not up to date")).toBeVisible();
  const before = await page.getByRole("progressbar").getAttribute("value");
  await stack.up("--slots", "1");
  await expect(page.getByRole("progressbar")).not.toHaveAttribute("value", before);
  await expect(page.getByText("Not up to date")).toBeHidden();

  await button(page, "Cancel job").click();
  await button(page.getByRole("dialog"), "Cancel job").click();
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
  await expect(page.getByText("provisional")).toBeVisible();
  excuseFailedRequests(errors);
});

test("with Centrifugo as the beacon, progress and a tab's chunks come through it", async ({
  stack,
  visit,
}) => {
  const page = await visit((await stack.up("--slots", "1", ...(await stack.centrifugo()))).signInLink);
  await expect(heading(page, "Jobs")).toBeVisible();
  const opened = page.waitForEvent("websocket");
  await go(page, `/jobs/${await stack.submit(ENDLESS)}`);
  await (await opened).waitForEvent("framereceived", ({ payload }) => payload.includes('"progress"'));

  await button(await visit(await stack.muster("invite")), "Lend this computer").click();
  await expect
    .poll(async () => (await stack.json("nodes")).find(({ trusted }) => !trusted)?.beacon)
    .toBe("centrifugo");
  await stack.muster("cancel", page.url().split("/").pop());
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
});

test("a pasted SimC profile gives its ranking, its spells and a fight's timeline @firefox", async ({
  stack,
  visit,
}) => {
  const page = await visit((await stack.up("--slots", "1", "--jit", "none")).signInLink);
  await expect(heading(page, "Jobs")).toBeVisible();
  const profile = example("combat/frost.simc", 200);
  await paste(page, profile);
  await expect(page.getByRole("status")).toContainText("A combat job: 3 variants");
  await button(page, "Run on the fleet").click();
  await expect(page.getByTestId("digest")).toHaveText(await stack.nativeDigest(profile));
  await button(page, "Glacial Spike").click();
  await expect(page.getByRole("table", { name: "Spells" })).toContainText("glacial spike");
  await page.getByRole("combobox", { name: "Compare with" }).selectOption("Ray of Frost");
  const damage = page.getByRole("table", { name: "Damage side by side" });
  await expect(damage.getByRole("row", { name: /^glacial spike/ })).toContainText("+");
  await expect(damage.getByRole("row", { name: /^ray of frost/ })).toContainText("-");
  await expect(page.getByRole("table", { name: "Uptime side by side" })).toContainText("icy veins");
  await expect(page.getByRole("img", { name: "When each spell is cast" })).toContainText(
    /glacial spike.*icy veins /,
  );
  await inspect(page, "combat");
});

test("a read-only link shows a job to anyone, until it is revoked", async ({ stack, visit, errors }) => {
  const page = await visit((await stack.up("--slots", "1")).signInLink);
  await expect(heading(page, "Jobs")).toBeVisible();
  await go(page, `/jobs/${await stack.submit(example("physics/die.toml", 50))}`);
  await button(page, "Share").click();
  await button(page, "Make a link").click();
  const guest = await visit(await handout(page, "Read-only link").innerText());
  await expect(guest.getByTestId("digest")).toHaveText(await page.getByTestId("digest").innerText());
  await expect(guest.getByRole("slider", { name: "Time" })).not.toHaveValue("0");
  await expect(button(guest, "Share")).toBeHidden();
  await inspect(guest, "shared");
  await guest.goto("about:blank");
  await inspect(page, "share-dialog");

  await button(page, "Revoke the link").click();
  await expect(page.getByText("This job has no link")).toBeVisible();
  await guest.goBack();
  await expect(guest.getByRole("alert")).toContainText("this link has been revoked");
  expect(errors.splice(0)).toEqual([expect.stringContaining("401")]);
  await inspect(guest, "revoked");
});

test("hostile names are text, among 500 variants and in the fleet", async ({ stack, visit }) => {
  const page = await visit((await stack.up("--slots", "0")).signInLink);
  await expect(heading(page, "Jobs")).toBeVisible();
  await go(page, "/fleet");
  await expect(heading(page, "You have no nodes")).toBeVisible();
  await inspect(page, "fleet-empty");
  const { child } = await stack.node(HOSTILE);
  await stack.muster(
    "watch",
    await stack.submit(`name = "${HOSTILE}"\niterations = 300\nobjective = "y"
    inputs = { x = 1, noise = { normal = { mean = 0, std_dev = 1 } } }\nmetrics = { y = "sin(x) + x * noise / 9", high = "y > 1" }
    variants."${HOSTILE}".metrics.y = "2 + noise"\nsweep.inputs.x = { from = 0.01, to = 4.98, steps = 498 }`),
  );
  await go(page, "/jobs");
  await expect(page.getByRole("link", { name: HOSTILE })).toBeVisible();
  await inspect(page, "jobs");
  await page.getByRole("link", { name: HOSTILE }).click();
  await expect(heading(page, HOSTILE)).toBeVisible();
  await expect(heading(page, "500 variants")).toBeVisible();
  await expect(button(page, HOSTILE)).toBeVisible();
  await expect(page.getByRole("table", { name: "Nodes" })).toContainText(HOSTILE);
  await inspect(page, "variants-500");
  await page.getByRole("searchbox").fill("x=4.98");
  await button(page, "x=4.98").click();
  await expect(heading(page, "Variant: x=4.98")).toBeVisible();

  await go(page, "/fleet");
  await expect(page.getByRole("row", { name: HOSTILE })).toContainText("150K");
  await expect(page.locator("img")).toHaveCount(1);
  await inspect(page, "fleet");
  await button(page, "Add a machine").click();
  await page.getByLabel("address for others").fill("fleet.test");
  const token = (await handout(page, "Join command").innerText()).match(/mst_\w+/)[0];
  await page.keyboard.press("Escape");
  await stack.node("second", "--join-token", token);
  await button(page.getByRole("row", { name: HOSTILE }), "Drain").click();
  await expect.poll(() => child.exitCode).toBe(0);
  await button(page.getByRole("row", { name: "second" }), "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByRole("row", { name: "second" })).toContainText("revoked");
});

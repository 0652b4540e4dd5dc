// The ways into a fleet and out of it, and what each side is told.
import { expect } from "@playwright/test";

import {
  button,
  confirm,
  example,
  excuseFailedRequests,
  go,
  handout,
  heading,
  inspect,
  lend,
  test,
} from "./stack";

const LONG_NAME = "rack-7-".repeat(8);

test("a tab is told that it is drained or revoked, and a new invitation lets it back in", async ({
  stack,
  signIn,
  visit,
  errors,
}) => {
  const page = await signIn("--slots", "0");
  await go(page, "/fleet");
  await button(page, "Invite browser tabs").click();
  const link = await handout(page, "Invitation link").innerText();
  await page.keyboard.press("Escape");

  const tab = await visit(link.slice(0, -3));
  await expect(tab.getByRole("alert")).toContainText("this invitation is cut off");
  await expect(button(tab, "Lend this computer")).toBeHidden();
  await tab.goto(link);
  await lend(tab, "guest");
  const row = page.getByRole("row", { name: "guest" });
  await button(row, "Drain").click();
  await expect(tab.getByRole("alert")).toContainText("operator has drained this tab");

  await button(tab, "Lend this computer").click();
  await expect(row).toContainText("online");
  await confirm(page, row, "Revoke");
  await expect(tab.getByRole("alert")).toContainText("revoked this browser");
  await expect(button(tab, "Lend this computer")).toBeHidden();
  await tab.goto(await stack.muster("invite"));
  await lend(tab, "again");

  // This time it is revoked while it is away, and learns of that under a new invitation.
  await button(tab, "Stop").click();
  await expect(heading(tab, "Thank you")).toBeVisible();
  await stack.muster("revoke", (await stack.nodeNamed("again")).id);
  await tab.goto(await stack.muster("invite"));
  await button(tab, "Lend this computer").click();
  await expect.poll(async () => (await stack.json("nodes")).map(({ status }) => status)).toContain("online");

  const invitations = page.getByRole("table", { name: "Open invitations" }).locator("tbody tr");
  await page.reload();
  await expect(invitations).toHaveCount(3);
  await confirm(page, invitations.last(), "End");
  await expect(invitations).toHaveCount(2);
  await expect((await visit(link)).getByRole("alert")).toContainText("this invitation is revoked");
  excuseFailedRequests(errors);
});

test("links, ids and the join command say what is wrong with them", async ({ stack, signIn, errors }) => {
  const page = await signIn("--slots", "0");
  await page.goto(stack.signInLink);
  await expect(page.getByRole("alert")).toContainText("this link is used");
  await expect(page.getByText("You are still signed in")).toBeVisible();
  for (const kind of ["jobs", "worlds"]) {
    await go(page, `/${kind}/0199-cut`);
    await expect(page.getByRole("alert")).toHaveText(`an id in /v1/${kind}/0199-cut is cut off or mistyped`);
  }

  await go(page, "/fleet");
  await button(page, "Add a machine").click();
  const command = handout(page, "Join command");
  await expect(page.getByRole("dialog")).toContainText("works on this machine only");
  await expect(command).toBeHidden();
  await page.getByLabel("address for others").fill("fleet.test:7411");
  await expect(command).toHaveText(
    /^muster node --url https:\/\/fleet.test:7411 --join-token mst_\w+ --share$/,
  );
  await inspect(page, "join");
  expect(await command.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
  excuseFailedRequests(errors);
});

test("a long name leaves a node's buttons on the page, and a question stays modal", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "0");
  const { child } = await stack.node("a");
  await stack.node(LONG_NAME);
  await go(page, "/fleet");
  const rows = page.getByRole("table", { name: "Nodes" }).locator("tbody tr");
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    for (const name of ["Drain", "Revoke"])
      await expect(button(rows.last(), name)).toBeInViewport({ ratio: 1 });
  }
  await inspect(page, "fleet-long-name");

  await button(rows.first(), "Revoke").click();
  await stack.stop(child);
  await expect(page.locator("table").first().locator("tbody tr").first()).toContainText(LONG_NAME);
  await expect(page.locator("dialog:modal")).toContainText("Revoke a?");
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(rows.last()).toContainText("revoked");
  await expect(rows.first()).toContainText("online");
});

test("a tab is lent from an origin that the browser does not take for secure", async ({ stack, visit }) => {
  await stack.up("--slots", "1", "--audit-only");
  const tab = await visit((await stack.muster("invite")).replace("127.0.0.1", "fleet.test"));
  expect(await tab.evaluate("isSecureContext")).toBe(false);
  await lend(tab, "plain");
  const file = example("shaft.toml", 5000);
  const { digest, audit } = await stack.json(
    "watch",
    await stack.submit(`schedule.strangers = true\n${file}`),
  );
  expect([digest, audit.strangers_share]).toEqual([await stack.nativeDigest(file), 1]);
});

// Nothing that was written or started is lost unasked.
import { expect } from "@playwright/test";

import {
  button,
  chooseExample,
  editor,
  ENDLESS,
  example,
  excuseFailedRequests,
  go,
  heading,
  inspect,
  paste,
  runInTab,
  test,
} from "./stack";

const MINE = `name = "Mine"\niterations = 2000\nvariants.wide.inputs.scale = 2\nmetrics.total = "scale * width"
inputs = { scale = 1, width.data = { file = "parts.csv", column = "Width" } }`;
const PARTS = { name: "parts.csv", mimeType: "text/csv", buffer: Buffer.from("Width\n1.5\n2.25\n4\n") };

test("a draft keeps its text, options and files through a run, a reload and an example @firefox", async ({
  stack,
  visit,
}) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  stack.write(PARTS.name, PARTS.buffer);
  const digest = await stack.nativeDigest(`strategy = "tournament"\n${MINE}`);
  const isAsWritten = async () => {
    await expect(editor(page)).toContainText('name = "Mine"');
    await expect(page.getByLabel("Race the variants")).toBeChecked();
    await button(page, "Run in this tab").click();
    await expect(page.getByTestId("digest")).toHaveText(digest);
    await page.goBack();
  };
  await paste(page, MINE);
  await page.getByLabel("Race the variants").check();
  await page.getByLabel("Attach files").setInputFiles(PARTS);
  await expect(button(page, "Remove")).toBeVisible();
  await isAsWritten();
  await isAsWritten();
  await page.reload();
  await isAsWritten();

  await button(page, "Examples").press("ArrowDown");
  await expect(editor(page)).toContainText('name = "Mine"');
  await chooseExample(page, "Viscometer");
  await expect(editor(page)).toContainText("Viscosity");
  await expect(page.getByLabel("Race the variants")).not.toBeChecked();
  await button(page, "Undo: back to Mine").click();
  await isAsWritten();

  await chooseExample(page, "Viscometer");
  await chooseExample(page, "A thrown die");
  await button(page, "Earlier drafts").click();
  await expect(button(page.getByRole("dialog"), "Mine")).toBeVisible();
  await inspect(page, "drafts");
  await button(page.getByRole("dialog"), "Mine").click();
  await isAsWritten();
});

test("a second run leaves the first running, and a reload asks first", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  await runInTab(page, ENDLESS);
  const first = page.url();
  await runInTab(page, example("shaft.toml", 1000));
  const digest = await page.getByTestId("digest").innerText();

  const question = page.waitForEvent("dialog");
  await page.evaluate("setTimeout(() => location.reload())");
  await (await question).dismiss();
  await page.goto(first);
  const done = await page.getByRole("progressbar").getAttribute("value");
  await expect(page.getByRole("progressbar")).not.toHaveAttribute("value", done);
  await button(page, "Cancel").click();
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();

  await page.reload();
  await go(page, "/tab");
  await expect(page.locator("tbody .status")).toHaveText(["completed", "cancelled"]);
  await inspect(page, "local-runs");
  await page.locator("tbody a").first().click();
  await expect(page.getByTestId("digest")).toHaveText(digest);
});

test("a submission whose answer was lost makes one job", async ({ stack, signIn, errors }) => {
  const page = await signIn("--slots", "0");
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await paste(page, example("shaft.toml", 1000));
  await page.route("**/v1/jobs", loseAnswer, { times: 1 });
  await button(page, "Run on the fleet").click();
  await expect(page.getByRole("alert")).toBeVisible();
  const [{ id }] = await stack.json("jobs");

  await page.reload();
  await button(page, "Run on the fleet").click();
  await expect(page).toHaveURL(new RegExp(id));
  expect(await stack.json("jobs")).toHaveLength(1);

  // Once it is answered, the same file is a new job.
  await page.goBack();
  await expect(heading(page, "New job")).toBeVisible();
  await button(page, "Run on the fleet").click();
  await expect.poll(() => stack.json("jobs")).toHaveLength(2);
  excuseFailedRequests(errors);
});

// A hosted job goes into the editor, and the editor's job comes back as it was written.
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { button, editor, example, go, inspect, pageOf, paste, ROOT, test } from "./stack";

const SIZES = `# Sizes, as they're measured\nname = "Sizes"\niterations = 500\nmetrics.y = "width + roof"
inputs.width.data = { file = "data/parts.csv", column = "Width" }
estimates.work = { file = './data/tasks.csv', min = "Low", mode = "Likely", max = "High" }\n`;
const PARTS = "Width\n1.5\n2.25\n4\n";
const TASKS = "Task,Low,Likely,High\nroof,1,2,4\n";
const PROGRAM = `import json, sys
for line in sys.stdin:
    print(json.dumps({"y": json.loads(line)["inputs"]["x"] + len(open("lib/a/n.txt").read())}), flush=True)`;
const COMMAND = `# Counts letters\nname = "Letters"\niterations = 20\ninputs.x.uniform = { min = 0, max = 1 }
model = { kind = "command", command = ["python3", "model.py"], files = ["model.py", "lib"], outputs = ["y"] }\n`;

const chosen = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const attached = (page) => page.locator(".row:has(> button:text-is('Remove')) code");
const idOn = (page) => page.url().split("/").pop();

function writeAll(stack, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(stack.home, path, ".."), { recursive: true });
    stack.write(path, text);
  }
}

async function finish(user, ...words) {
  const id = await user.muster("submit", ...words, "--detach");
  return { id, digest: (await user.json("watch", id)).digest };
}

async function open(page, id) {
  await go(page, `/jobs/${id}`);
  await button(page, "Open in the editor").click();
  await expect(editor(page)).toBeVisible();
}

async function digestAfter(page, name) {
  await button(page, name).click();
  return page.getByTestId("digest").innerText();
}

/** What `muster get` writes, by path. */
async function gotten(stack, id) {
  await stack.muster("get", id, id);
  const folder = join(stack.home, id);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return Object.fromEntries(paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, "utf8")]));
}

test("a job of each kind opens, and gives its digest in the tab and on the fleet", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1", "--jit", "none");
  cpSync(join(ROOT, "examples/combat"), stack.home, { recursive: true });
  cpSync("src/engine/built/model.wasm", join(stack.home, "model.wasm"));
  writeAll(stack, {
    "sizes.toml": SIZES,
    "data/parts.csv": PARTS,
    "data/tasks.csv": TASKS,
    "wasm.toml": example("wasm/job.toml", 200),
    "die.toml": example("physics/die.toml", 5),
    "weights.toml": example("combat/stat-weights.toml", 10),
    "short.simc": example("combat/frost.simc", 10),
    "tuned.json": '{"muster_pack": 1}',
  });
  const jobs = [
    [["sizes.toml", "--set", "seed=7"], /# Sizes, as they're measured.*seed = 7/],
    [["wasm.toml"], /# the long-run rate/],
    [["die.toml"], /kind = "physics"/],
    [["weights.toml"], /kind = "combat"/],
    [["short.simc"], /mage=/],
    [["short.simc", "--pack", "tuned.json"], /iterations = 10/],
  ];
  for (const [words, text] of jobs) {
    await test.step(words.join(" "), async () => {
      const isRewritten = words.includes("--pack");
      const { id, digest } = await finish(stack, ...words);
      await open(page, id);
      await expect(editor(page)).toContainText(text);
      await expect(page.getByText("written anew")).toHaveCount(Number(isRewritten));
      expect(await digestAfter(page, "Run in this tab")).toBe(digest);
      await page.goBack();
      expect(await digestAfter(page, "Run on the fleet")).toBe(digest);
      // The text that was written anew is now the only one.
      const original = await gotten(stack, id);
      if (isRewritten) delete original["short.simc"];
      expect(await gotten(stack, idOn(page))).toEqual(original);
    });
  }
});

test("a job from the editor comes back as written, and opening it loses no draft @firefox", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "1");
  await paste(page, SIZES);
  const files = [chosen("parts.csv", PARTS), chosen("tasks.csv", TASKS), chosen("private.csv", "unnamed")];
  await page.getByLabel("Attach files").setInputFiles(files);
  await expect(attached(page)).toHaveCount(3);
  const digest = await digestAfter(page, "Run on the fleet");
  const id = idOn(page);
  expect(await gotten(stack, id)).toEqual({
    "job.toml": SIZES,
    "data/parts.csv": PARTS,
    "data/tasks.csv": TASKS,
  });

  await paste(page, 'name = "Half done"');
  await go(page, `/jobs/${id}`);
  await page.reload();
  await open(page, id);
  await expect(attached(page)).toHaveText(["data/parts.csv", "data/tasks.csv"]);
  await inspect(page, "opened");
  await button(page, "Undo: back to Half done").click();
  await expect(editor(page)).toHaveText('name = "Half done"');
  await expect(attached(page)).toHaveText(["parts.csv", "tasks.csv", "private.csv"]);

  await test.step("an attached file takes the place of its namesake", async () => {
    await open(page, id);
    await page.getByLabel("Attach files").setInputFiles(chosen("parts.csv", "Width\n7\n8\n"));
    await expect(page.getByRole("button", { name: "Undo" })).toBeHidden();
    await expect(attached(page)).toHaveText(["data/parts.csv", "data/tasks.csv"]);
    expect(await digestAfter(page, "Run on the fleet")).not.toBe(digest);
    expect((await gotten(stack, idOn(page)))["data/parts.csv"]).toBe("Width\n7\n8\n");
  });
});

test("two files of one name stay apart, on the fleet", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "1");
  const input = (name) => `inputs.${name}.data = { file = "${name}/parts.csv", column = "Width" }`;
  writeAll(stack, {
    "two.toml": `iterations = 100\nmetrics.y = "old - new"\n${input("old")}\n${input("new")}`,
    "old/parts.csv": PARTS,
    "new/parts.csv": "Width\n7\n8\n",
  });
  const { id, digest } = await finish(stack, "two.toml");
  await open(page, id);
  await expect(button(page, "Run in this tab")).toBeDisabled();
  await editor(page).press("Enter");
  expect(await digestAfter(page, "Run on the fleet")).toBe(digest);
});

test("a command model is submitted again, and another owner's only when asked for", async ({
  stack,
  signIn,
  visit,
}) => {
  const own = await signIn("--slots", "1", "--allow-commands");
  const analyst = await stack.user("analyst");
  const [{ id: node, owner }] = await stack.json("nodes");
  await stack.muster("team", "create", "lab", "analyst", owner);
  await stack.muster("allow", node, "--team", "lab");
  const files = { "model.py": PROGRAM, "lib/a/n.txt": "four", "lib/b/n.txt": "" };
  const sheet = 'estimates.work = { file = "tasks.csv", min = "Low", mode = "Likely", max = "High" }';
  writeAll(stack, { ...files, "letters.toml": COMMAND, "sheet.toml": COMMAND + sheet, "tasks.csv": TASKS });

  const withSheet = await finish(stack, "sheet.toml");
  await open(own, withSheet.id);
  expect(await digestAfter(own, "Run on the fleet")).toBe(withSheet.digest);
  expect(idOn(own)).not.toBe(withSheet.id);

  const { id, digest } = await finish(stack, "letters.toml");
  const page = await pageOf(analyst, visit);
  const question = page.getByRole("dialog", { name: `Run a program of ${owner}'s as your own?` });
  await open(page, id);
  await expect(editor(page)).toContainText("# Counts letters");
  await expect(button(page, "Run in this tab")).toBeDisabled();
  await inspect(page, "opened-command");
  await button(page, "Run on the fleet").click();
  await inspect(page, "anothers-program");
  await button(question, "Close").click();
  expect(await analyst.json("jobs", "--owner", "analyst")).toEqual([]);
  await button(page, "Run on the fleet").click();
  expect(await digestAfter(page, "Run it as mine")).toBe(digest);

  await test.step("an edit and a reload do not make it one's own", async () => {
    await page.goBack();
    await editor(page).press("ControlOrMeta+End");
    await page.keyboard.insertText("seed = 5");
    await expect(page.getByRole("button", { name: "Undo" })).toBeHidden();
    await page.reload();
    await expect(editor(page)).toContainText("seed = 5");
    await editor(page).press("ControlOrMeta+Enter");
    await expect(question).toBeVisible();
    expect(await digestAfter(page, "Run it as mine")).toBe(await stack.nativeDigest(`${COMMAND}seed = 5`));
    expect(await gotten(analyst, idOn(page))).toEqual({ ...files, "letters.toml": `${COMMAND}seed = 5` });
  });

  await test.step("one in JSON is submitted too", async () => {
    const model = {
      kind: "command",
      command: ["python3", "model.py"],
      files: ["model.py", "lib"],
      outputs: ["y"],
    };
    const text = JSON.stringify({ iterations: 20, inputs: { x: 1 }, model });
    await open(own, id);
    await paste(own, text);
    expect(await digestAfter(own, "Run on the fleet")).toBe(await stack.nativeDigest(text));
  });
});

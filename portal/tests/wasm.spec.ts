// Users' own modules, in a tab: a native node's bits, or a failure that says why.
import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";
import wabt from "wabt";

import { button, example, lend, paste, test } from "./stack";

const job = (
  more = "",
) => `iterations = 600\ntolerated_failures = 0.9\ninputs.x.uniform = { min = 0, max = 1 }
  model = { kind = "wasm", module = "model.wasm", outputs = ["y"], memory_mb = 1 ${more} }`;

async function moduleOf(body) {
  const text = `(module
    (import "muster" "input" (func $input (param i32) (result f64)))
    (import "muster" "output" (func $output (param i32 f64)))
    (import "muster" "normal" (func $normal (result f64)))
    (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
    (memory (export "memory") 1)
    (data (i32.const 8) "\\07")
    (global $calls (mut f64) (f64.const 0))
    (func $below (param f64) (result i32) (f64.lt (call $input (i32.const 0)) (local.get 0)))
    (func (export "simulate") ${body}))`;
  return Buffer.from((await wabt()).parseWat("model.wat", text).toBinary({}).buffer);
}

/** It leaves state behind, grows, reads a NaN's bits and WASI's random bytes, and at times stops. */
const AWKWARD = `
  (if (call $below (f64.const 0.1)) (then unreachable))
  (if (call $below (f64.const 0.2)) (then (drop (memory.grow (i32.const 100)))))
  (if (call $below (f64.const 0.3)) (then (drop (call $input (i32.const 7)))))
  (if (call $below (f64.const 0.35)) (then (i64.store offset=65520 (i32.const 9) (i64.const 1))))
  (if (call $below (f64.const 0.4)) (then (memory.copy (i32.const 0) (i32.const 65535) (i32.const 2))))
  (if (call $below (f64.const 0.45)) (then (drop (v128.load16_lane 0 (i32.const 65535) (v128.const i64x2 0 0)))))
  (i64.store offset=65520 (i32.const 8) (i64.const 1))
  (i32.store8 (i32.const 9) (i32.add (memory.grow (i32.const 1)) (i32.mul (i32.const 10) (memory.size))))
  (global.set $calls (f64.add (global.get $calls) (f64.add (call $normal)
    (f64.convert_i32_u (i32.add (i32.load (i32.const 8)) (i32.load (i32.const 131068)))))))
  (memory.fill (i32.const 8) (i32.const 255) (i32.const 131064))
  (drop (call $random (i32.const 0) (i32.const 4)))
  (call $output (i32.const 0) (f64.add (f64.add (global.get $calls) (f64.convert_i32_u (i32.load8_u (i32.const 0))))
    (f64.convert_i64_s (i64.shr_s (i64.reinterpret_f64 (f64.sqrt (f64.neg (call $input (i32.const 0))))) (i64.const 60)))))`;

async function run(page, file, buffer) {
  await paste(page, file);
  await page
    .getByLabel("Attach files")
    .setInputFiles({ name: "model.wasm", mimeType: "application/wasm", buffer });
  await expect(page.getByText(/^A wasm job/)).toBeVisible();
  await button(page, "Run in this tab").click();
}

test("a module gives the native digest in a tab and on a lent one, and cannot hang either @firefox", async ({
  stack,
  visit,
}) => {
  await stack.up("--slots", "1", "--audit-only");
  const tab = await lend(await visit(await stack.muster("invite")), "tab");
  const models = [
    { file: example("wasm/job.toml", 300), module: readFileSync("src/engine/built/model.wasm") },
    { file: job(), module: await moduleOf(AWKWARD) },
  ];
  for (const { file, module } of models) {
    stack.write("model.wasm", module);
    const digest = await stack.nativeDigest(file);
    await run(tab, file, module);
    await expect(tab.getByTestId("digest")).toHaveText(digest);
    const id = await stack.submit(`schedule = { strangers = true, audit = 1.0 }\n${file}`);
    expect(await stack.json("watch", id)).toMatchObject({ digest, audit: { strangers_share: 1 } });
  }
  await expect(tab.getByRole("table", { name: "Invalid iterations" }).locator("tbody tr")).toHaveCount(4);

  await run(tab, job(", fuel = 100_000"), await moduleOf("(loop $again (br $again))"));
  await expect(tab.getByRole("alert")).toContainText("used up its fuel (100000)");
  await run(tab, job(), await moduleOf("(drop (i32.div_u (i32.const 1) (i32.const 0)))"));
  await expect(tab.getByRole("alert")).toContainText("Only a node that is no browser can count that");
});

// Prints the digest of each job file in a JSON list, as the portal's engine works it out.
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";
import { URL } from "node:url";

import { Draft, initSync, Job, Run } from "../../portal/src/engine/built/engine.js";

initSync({ module: readFileSync(new URL("../../portal/src/engine/built/engine_bg.wasm", import.meta.url)) });

function digest(file) {
  const checked = JSON.parse(new Draft().check(file, "null"));
  if (checked.mistake) return checked.mistake.message;
  const run = new Run(checked.job.intent, []);
  const job = new Job(checked.job.intent);
  while (!run.isOver) {
    job.begin(run.carve(1000));
    let report;
    while (!report) report = job.advance(7);
    run.take(report);
  }
  return JSON.parse(run.result()).digest;
}

stdout.write(JSON.stringify(JSON.parse(readFileSync(argv[2], "utf8")).map(digest)));

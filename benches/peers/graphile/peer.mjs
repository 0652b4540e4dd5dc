// graphile-worker's part in the benchmark: `peer.mjs SETTINGS TASKS MILLISECONDS ROUNDS`.
// It starts one worker process for each core, and prints the median seconds that a round of tasks takes.

import { fork } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { setInterval } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";

import { Logger, makeWorkerUtils, run } from "graphile-worker";

const batches = { completeJobBatchDelay: 0, failJobBatchDelay: 0 };
const SETTINGS = {
  default: {},
  // From its performance page.
  batched: { concurrentJobs: 24, maxPoolSize: 25, localQueue: { size: 500 }, ...batches },
  // For tasks that keep a core busy: a local queue of the concurrency and one, as its release notes advise.
  "short-queue": { concurrentJobs: 4, localQueue: { size: 5 }, ...batches },
};
const PAUSE_MILLISECONDS = 20;

const [settings, ...numbers] = process.argv.slice(2);
const [tasks, milliseconds, rounds] = numbers.map(Number);
const options = {
  logger: new Logger(() => () => {}),
  preset: { worker: { connectionString: process.env.DATABASE_URL, ...SETTINGS[settings] } },
};

function spin() {
  // The thread's own count moves only at the kernel's ticks.
  const used = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000;
  for (const until = used() + milliseconds; used() < until; );
}

async function work() {
  const runner = await run({ ...options, taskList: { task: milliseconds > 0 ? spin : () => {} } });
  // A message for each of many tasks would slow the worker, so those are told of in bulk.
  let done = 0;
  const tell = () => done > 0 && process.send(done) && (done = 0);
  runner.events.on("job:complete", () => ++done && tasks === 1 && tell());
  setInterval(tell, tasks === 1 ? 1000 : 5);
  process.on("disconnect", () => process.exit());
  process.send(0);
}

async function measure() {
  const queue = await makeWorkerUtils(options);
  await queue.migrate();
  const query = (sql) => queue.withPgClient((client) => client.query(sql));
  await query("TRUNCATE graphile_worker._private_jobs");
  const start = () => fork(import.meta.filename, process.argv.slice(2));
  const workers = Array.from({ length: availableParallelism() }, start);
  await Promise.all(workers.map((worker) => once(worker, "message")));
  await sleep(500);

  let left, finish;
  workers.forEach((worker) => worker.on("message", (done) => (left -= done) === 0 && finish()));
  const jobs = Array.from({ length: tasks }, () => ({ identifier: "task", payload: {} }));
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await sleep(PAUSE_MILLISECONDS);
    const worked = new Promise((resolve) => ([left, finish] = [tasks, resolve]));
    const started = performance.now();
    await (tasks === 1 ? queue.addJob("task") : queue.addJobs(jobs));
    await worked;
    // It tells of a job before that job's deletion is committed.
    while ((await query("SELECT FROM graphile_worker._private_jobs LIMIT 1")).rowCount > 0);
    times.push((performance.now() - started) / 1000);
  }
  console.log(times.sort((a, b) => a - b)[rounds >> 1]);
  workers.forEach((worker) => worker.disconnect());
  await queue.release();
}

await (process.send ? work() : measure());

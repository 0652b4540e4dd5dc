// Prints the digest of each job file in a JSON list, as the engine's wasm32 build works it out.
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";
import { Buffer } from "node:buffer";

const { instance } = await globalThis.WebAssembly.instantiate(readFileSync(argv[2]));
const { push, pop, run } = instance.exports;

const digests = JSON.parse(readFileSync(argv[3], "utf8")).map((file) => {
  Buffer.from(file).forEach((byte) => push(byte));
  run();
  const answer = [];
  for (let byte = pop(); byte >= 0; byte = pop()) answer.push(byte);
  return Buffer.from(answer).toString();
});
stdout.write(JSON.stringify(digests));

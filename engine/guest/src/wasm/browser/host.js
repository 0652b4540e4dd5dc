// The browser's own WebAssembly, for `mod.rs`. All that a call means is decided there.

const PAGE_BYTES = 1 << 16;

/** All instances use this one, one after another. `guards.rs` says why. */
let memory;
/** How many of its bytes the latest instance has. All beyond them are zero. */
const size = new WebAssembly.Global({ value: "i64", mutable: true }, 0n);

export function compile(bytes, pages, pagesMax) {
  memory ??= new WebAssembly.Memory({ initial: 0 });
  memory.grow(Math.max(0, pagesMax - memory.buffer.byteLength / PAGE_BYTES));
  return { module: new WebAssembly.Module(bytes), pages };
}

export const describe = (error) => String(error?.message ?? error);

/** `calls` is freed by `end`, whether or not `start` fails. */
export class Guest {
  #calls;
  #exports = {};

  constructor(calls) {
    this.#calls = calls;
  }

  start({ module, pages }) {
    new Uint8Array(memory.buffer).fill(0, 0, Number(size.value));
    size.value = BigInt(pages * PAGE_BYTES);
    const calls = this.#calls;
    const sizes = (count, bytes) => calls.sizes_get(this, count, bytes);
    const wasi = {
      fd_write: (file, list, count, written) => calls.fd_write(this, file, list, count, written),
      random_get: (address, length) => calls.random_get(this, address, length),
      clock_time_get: (_clock, _precision, time) => calls.clock_time_get(this, time),
      args_sizes_get: sizes,
      environ_sizes_get: sizes,
      args_get: () => calls.values_get(),
      environ_get: () => calls.values_get(),
      proc_exit: (code) => calls.proc_exit(code),
    };
    const imports = {
      guards: { stop: (guard) => calls.stop(guard), size, memory },
      muster: {
        input: (index) => calls.input(index),
        input_length: (index) => calls.input_length(index),
        input_at: (index, position) => calls.input_at(index, position),
        output: (index, value) => calls.output(index, value),
        series: (index, position, value) => calls.series(index, position, value),
        iteration: () => calls.iteration(),
        uniform: () => calls.uniform(),
        normal: () => calls.normal(),
        random_bits: () => calls.random_bits(),
        log: (address, length) => calls.log(this, address, length),
      },
      wasi_snapshot_preview1: new Proxy(wasi, {
        get: (known, name) => (Object.hasOwn(known, name) ? known[name] : () => calls.refuse(name)),
      }),
    };
    this.#exports = new WebAssembly.Instance(module, imports).exports;
  }

  call(name) {
    const entry = this.#exports[name];
    if (typeof entry !== "function") return;
    if (entry.length > 0 || entry() !== undefined) throw new Error(`\`${name}\` must take and give nothing`);
  }

  end() {
    this.#calls.free();
  }

  memorySize() {
    return this.#exports.memory === memory ? Number(size.value) : undefined;
  }

  readMemory(address, length) {
    return new Uint8Array(memory.buffer, address, length);
  }

  writeMemory(address, bytes) {
    new Uint8Array(memory.buffer).set(bytes, address);
  }
}

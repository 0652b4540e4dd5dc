import init from "./built/engine";
import url from "./built/engine_bg.wasm?url";

/** Readies the engine in this worker. Its slots take the compiled module, and need not compile it again. */
export async function startEngine(): Promise<WebAssembly.Module> {
  const module = await WebAssembly.compileStreaming(fetch(url));
  await init({ module_or_path: module });
  return module;
}

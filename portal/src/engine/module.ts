import { loadAsset } from "../api/assets";
import url from "./built/engine_bg.wasm?url";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The engine is megabytes, so it is fetched when a page first needs it. All workers take this one module. */
export function engineModule(): Promise<WebAssembly.Module> {
  return (compiled ??= loadAsset(url, (response) => WebAssembly.compileStreaming(response)));
}

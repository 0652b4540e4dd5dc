import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { defineConfig, type Plugin } from "vite";

const outDir = process.env.PORTAL_DIST ?? "dist";

/** The sentinel sends these as they are, and compresses nothing itself. */
const compressed: Plugin = {
  name: "compressed",
  closeBundle() {
    for (const name of readdirSync(outDir).filter((name) => /\.(js|css|wasm|txt)$/.test(name))) {
      writeFileSync(`${outDir}/${name}.gz`, gzipSync(readFileSync(`${outDir}/${name}`), { level: 9 }));
    }
  },
};

export default defineConfig(({ command }) => ({
  base: command === "build" ? "/assets/" : "/",
  build: {
    outDir,
    emptyOutDir: true,
    assetsDir: "",
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
  },
  logLevel: command === "build" ? "warn" : "info",
  plugins: command === "build" ? [compressed] : [],
  server: { proxy: { "/v1": { target: process.env.MUSTER_URL ?? "http://127.0.0.1:7411", ws: true } } },
  worker: { format: "es" },
}));

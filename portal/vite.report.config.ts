// Builds the page of a report, with its script and styles inside it. The portal's own build then takes it as a file.
import { createHash } from "node:crypto";

import { defineConfig, type Plugin } from "vite";

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** Its policy lets nothing else run, and nothing be fetched. */
const pageOf = (script: string, styles: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(styles)}; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Muster</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
<script id="contents" type="application/json">REPORT_CONTENTS</script>
<script type="module">${script}</script>
</head>
<body><noscript>This report needs JavaScript, and no network. Save it, and open it in a browser.</noscript></body>
</html>
`;

const onePage: Plugin = {
  name: "one-page",
  enforce: "post",
  generateBundle(_, bundle) {
    const files = Object.values(bundle);
    const script = files.map((file) => (file.type === "chunk" ? file.code : "")).join("");
    const styles = files.map((file) => (file.type === "asset" ? String(file.source) : "")).join("");
    if (/<\/script|<!--|\r|\0/i.test(script)) this.error("the report's script cannot stand inside a page");
    for (const name of Object.keys(bundle)) delete bundle[name];
    this.emitFile({ type: "asset", fileName: "report.txt", source: pageOf(script, styles) });
  },
};

export default defineConfig({
  build: {
    outDir: "src/report/built",
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { input: "src/report/main.tsx" },
  },
  logLevel: "warn",
  plugins: [onePage],
});

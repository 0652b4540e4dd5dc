import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const find = (...programs) =>
  execFileSync("sh", ["-c", `${programs.map((name) => `command -v ${name}`).join(" || ")} || true`], {
    encoding: "utf8",
  }).trim();

const chromium = {
  launchOptions: {
    executablePath: process.env.CHROMIUM ?? find("chromium"),
    // WebGL without a graphics card, and no word with any other host.
    args: [
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      "--no-proxy-server",
      // A name for this machine that the browser does not take for secure.
      "--host-resolver-rules=MAP fleet.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  },
};

/** An ordinary Firefox, driven through WebDriver BiDi. Playwright 1.65 needs a command that ESR 153 lacks. */
const firefox = {
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: {
    executablePath: process.env.FIREFOX ?? find("firefox-esr", "firefox"),
    downloadsPath: `${import.meta.dirname}/test-results/downloads-${process.pid}`,
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "datareporting.policy.dataSubmissionEnabled": false,
      "toolkit.telemetry.enabled": false,
    },
  },
};

export default defineConfig({
  testDir: "tests",
  timeout: 180_000,
  expect: { timeout: 60_000 },
  // The tests spend much of their time waiting for their servers.
  workers: 2,
  reporter: "list",
  use: { viewport: { width: 1280, height: 800 }, actionTimeout: 60_000 },
  // `scripts/test` runs the first, and `scripts/slow-portal` the others.
  projects: [
    { name: "quick", grepInvert: /@slow/, use: chromium },
    { name: "slow", grep: /@slow/, use: chromium },
    { name: "firefox", grep: /@firefox/, use: firefox },
  ],
});

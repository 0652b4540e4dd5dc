import { keptStore, Store } from "../lib/store";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Null follows the system. */
export const theme = keptStore<"light" | "dark" | null>("muster.theme", null);
export const isDark = new Store(false);

function apply(): void {
  const dark = theme.value ? theme.value === "dark" : systemIsDark.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  isDark.set(dark);
}

theme.listeners.add(apply);
systemIsDark.addEventListener("change", apply);
apply();

import { Link, useLocation } from "wouter-preact";

import { session } from "../api/session";
import { signOut } from "../api/signing-in";
import { useStore } from "../lib/store";
import logo from "../logo.svg";
import { lending } from "../node/lending";
import { isDark, theme } from "./theme";

const MOON = "M20 14.5A8 8 0 0 1 9.5 4 8 8 0 1 0 20 14.5z";
const SUN =
  "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5";

export function TopBar() {
  const user = useStore(session);
  const { phase } = useStore(lending);
  const dark = useStore(isDark);
  const [location] = useLocation();
  const links = [
    ["/new", "New job", true],
    ["/jobs", "Jobs", user],
    ["/fleet", "Fleet", user],
    ["/worlds", "Worlds", user],
    ["/tab", "Local runs", true],
    ["/lend", "Lending", phase !== "off"],
  ] as const;
  return (
    <header class="top-bar">
      <Link href="/" class="brand">
        <img src={logo} alt="" width={22} height={22} />
        Muster
      </Link>
      <nav aria-label="Pages">
        {links.map(
          ([path, label, isShown]) =>
            isShown && (
              <Link key={path} href={path} aria-current={location.startsWith(path) ? "page" : undefined}>
                {label}
              </Link>
            ),
        )}
      </nav>
      <div class="row">
        <button
          class="quiet icon"
          aria-label={dark ? "Use the light theme" : "Use the dark theme"}
          onClick={() => theme.set(dark ? "light" : "dark")}
        >
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d={dark ? SUN : MOON} />
          </svg>
        </button>
        {user && (
          <span class="muted wide user" title={user.name}>
            {user.name}
          </span>
        )}
        {user ? (
          <button class="quiet" onClick={signOut}>
            Sign out
          </button>
        ) : (
          <Link href="/sign-in" class="button quiet">
            Sign in
          </Link>
        )}
      </div>
    </header>
  );
}

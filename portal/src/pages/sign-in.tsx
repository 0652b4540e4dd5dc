import { useEffect, useState } from "preact/hooks";
import { Link, Redirect, useLocation } from "wouter-preact";

import { useAction } from "../api/load";
import { session } from "../api/session";
import { signIn, signInByLink } from "../api/signing-in";
import { useStore } from "../lib/store";
import { Card, Loading, Notice, Page } from "../ui/basics";

/** It also stands in for a page that needs an account, which shows once there is one. */
export function SignIn({ secret, isDestination }: { secret?: string; isDestination?: boolean }) {
  const [token, setToken] = useState("");
  const user = useStore(session);
  const [, navigate] = useLocation();
  const action = useAction();
  const goOn = () => isDestination && navigate("/jobs", { replace: true });
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A link works once, so it is tried once.
  useEffect(() => void (secret && action.follow(signInByLink(secret).then(goOn))), [secret]);
  if (secret && !action.error) return <Loading />;
  if (isDestination && user && !secret) return <Redirect to="/jobs" replace />;

  const submit = (event: Event) => {
    event.preventDefault();
    action.run(() => signIn(token.trim()).then(goOn));
  };
  return (
    <div class="narrow">
      <Page title="Sign in">
        <Notice tone="bad">{action.error}</Notice>
        {user && (
          <Notice>
            You are still signed in as {user.name}. <Link href="/jobs">Go on to the jobs</Link>.
          </Notice>
        )}
        <Card>
          <p>
            Open the link that <code>muster up</code> or <code>muster portal</code> prints, or paste an API
            token.
          </p>
          <form class="stack" onSubmit={submit}>
            <label class="field">
              API token
              <input
                type="password"
                required
                autocomplete="current-password"
                value={token}
                onInput={(event) => setToken(event.currentTarget.value)}
              />
            </label>
            <button class="primary">Sign in</button>
          </form>
          <p class="muted">
            With no account you can still <Link href="/new">run a job in this tab</Link>.
          </p>
        </Card>
      </Page>
    </div>
  );
}

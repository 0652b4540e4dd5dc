import { useCallback, useState } from "preact/hooks";
import { Link, Redirect } from "wouter-preact";

import { session } from "../api/session";
import { signIn, signInByLink } from "../api/signing-in";
import { useAction, useLoad } from "../lib/load";
import { Card, Loading, Notice, Page } from "../ui/basics";

/** It also stands in for a page that needs an account, which shows once there is one. */
export function SignIn({ secret, isDestination }: { secret?: string; isDestination?: boolean }) {
  const [token, setToken] = useState("");
  const action = useAction();
  const redeem = useCallback(async () => {
    if (secret) await signInByLink(secret);
    return true;
  }, [secret]);
  const link = useLoad(redeem);
  if (secret && !link.data && !link.error) return <Loading />;
  if (isDestination && session.value) return <Redirect to="/jobs" replace />;

  const submit = (event: Event) => {
    event.preventDefault();
    action.run(() => signIn(token.trim()));
  };
  return (
    <div class="narrow">
      <Page title="Sign in">
        <Notice tone="bad">{action.error ?? link.error}</Notice>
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

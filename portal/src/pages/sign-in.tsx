import { useCallback, useState } from "preact/hooks";
import { Link, Redirect } from "wouter-preact";

import { answer, api, bearer } from "../api/client";
import { session } from "../api/session";
import { useAction, useLoad } from "../lib/load";
import { Card, Loading, Notice, Page } from "../ui/basics";

async function signIn(token: string, tokenId?: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error("that is not a token");
  const { name, is_admin } = await answer(api.GET("/v1/me", { headers: bearer(token) }));
  session.set({ token, tokenId, name, isAdmin: is_admin });
}

/** It also stands in for a page that needs an account, which shows once there is one. */
export function SignIn({ secret, isDestination }: { secret?: string; isDestination?: boolean }) {
  const [token, setToken] = useState("");
  const action = useAction();
  const redeem = useCallback(async () => {
    const made = secret && (await answer(api.POST("/v1/sign-ins/redeem", { body: { secret } })));
    if (made) await signIn(made.secret, made.id);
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

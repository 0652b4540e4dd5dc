import { type ComponentChildren, Fragment } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { Redirect, Route, Router, Switch, useLocation } from "wouter-preact";

import { messageOf } from "./api/load";
import { session } from "./api/session";
import { useStore } from "./lib/store";
// No page is loaded on demand: a browser never asks again for a script that once failed to come.
import { Fleet } from "./pages/fleet";
import { HostedJob } from "./pages/hosted-job";
import { Jobs } from "./pages/jobs";
import { Lend } from "./pages/lend";
import { NewJob } from "./pages/new-job";
import { SignIn } from "./pages/sign-in";
import { TabJob } from "./pages/tab-job";
import { TabJobs } from "./pages/tab-jobs";
import { World } from "./pages/world";
import { Worlds } from "./pages/worlds";
import { hrefOf, usePath } from "./ui/address";
import { Empty, Notice, Page } from "./ui/basics";
import { Confirmation } from "./ui/confirm";
import { Outage } from "./ui/outage";
import { TopBar } from "./ui/top-bar";
import { Unrevoked } from "./ui/unrevoked";

export function App() {
  return (
    <Router hook={usePath} hrefs={hrefOf}>
      <TopBar />
      <Pages />
    </Router>
  );
}

function Pages() {
  const user = useStore(session);
  const [location] = useLocation();
  // The key keeps what one sign-in has loaded from the next, which another tab can make at any moment.
  const own = (page: ComponentChildren) => (user ? <Fragment key={user.token}>{page}</Fragment> : <SignIn />);
  return (
    <main key={location}>
      <Outage />
      <Unrevoked />
      <Guard>
        <Switch>
          <Route path="/">
            <Redirect to={user ? "/jobs" : "/new"} replace />
          </Route>
          <Route path="/new">
            <NewJob />
          </Route>
          <Route path="/tab">
            <TabJobs />
          </Route>
          <Route path="/tab/:id">{({ id }) => <TabJob id={id} />}</Route>
          <Route path="/jobs">{own(<Jobs />)}</Route>
          <Route path="/jobs/:id">{({ id }) => own(<HostedJob id={id} />)}</Route>
          <Route path="/shared/:id/:link">{({ id, link }) => <HostedJob id={id} link={link} />}</Route>
          <Route path="/fleet">{own(<Fleet />)}</Route>
          <Route path="/worlds">{own(<Worlds />)}</Route>
          <Route path="/worlds/:id">{({ id }) => own(<World id={id} />)}</Route>
          <Route path="/lend/:secret?">{({ secret }) => <Lend secret={secret} />}</Route>
          <Route path="/sign-in/:secret?">{({ secret }) => <SignIn secret={secret} isDestination />}</Route>
          <Route>
            <Page title="No such page">
              <Empty title="There is nothing at this address">
                <p class="muted">If it came as a link, that may be cut off.</p>
                <a href="#/">Go to the start</a>
              </Empty>
            </Page>
          </Route>
        </Switch>
      </Guard>
      <Confirmation key={user?.token} />
    </main>
  );
}

function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((error) => console.error(error)) as [unknown, unknown];
  return error ? (
    <Notice tone="bad">This page failed: {messageOf(error)}. Reloading may help.</Notice>
  ) : (
    <>{children}</>
  );
}

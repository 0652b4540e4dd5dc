import { type ComponentChildren, Fragment } from "preact";
import { lazy, Suspense } from "preact/compat";
import { useErrorBoundary } from "preact/hooks";
import { Redirect, Route, Router, Switch, useLocation } from "wouter-preact";
import { useHashLocation } from "wouter-preact/use-hash-location";

import { session } from "./api/session";
import { messageOf } from "./lib/load";
import { useStore } from "./lib/store";
import { Fleet } from "./pages/fleet";
import { Jobs } from "./pages/jobs";
import { Lend } from "./pages/lend";
import { SignIn } from "./pages/sign-in";
import { Worlds } from "./pages/worlds";
import { Empty, Loading, Notice, Page } from "./ui/basics";
import { TopBar } from "./ui/top-bar";
import { Unrevoked } from "./ui/unrevoked";

const NewJob = lazy(async () => (await import("./pages/new-job")).NewJob);
const HostedJob = lazy(async () => (await import("./pages/hosted-job")).HostedJob);
const TabJob = lazy(async () => (await import("./pages/tab-job")).TabJob);
const World = lazy(async () => (await import("./pages/world")).World);

export function App() {
  return (
    <Router hook={useHashLocation}>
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
      <Unrevoked />
      <Guard>
        <Suspense fallback={<Loading />}>
          <Switch>
            <Route path="/">
              <Redirect to={user ? "/jobs" : "/new"} replace />
            </Route>
            <Route path="/new">
              <NewJob />
            </Route>
            <Route path="/tab">
              <TabJob />
            </Route>
            <Route path="/jobs">{own(<Jobs />)}</Route>
            <Route path="/jobs/:id">{({ id }) => own(<HostedJob id={id} />)}</Route>
            <Route path="/shared/:id/:link">{({ id, link }) => <HostedJob id={id} link={link} />}</Route>
            <Route path="/fleet">{own(<Fleet />)}</Route>
            <Route path="/worlds">{own(<Worlds />)}</Route>
            <Route path="/worlds/:id">{({ id }) => own(<World key={id} id={id} />)}</Route>
            <Route path="/lend/:invitation?">{({ invitation }) => <Lend invitation={invitation} />}</Route>
            <Route path="/sign-in/:secret?">{({ secret }) => <SignIn secret={secret} isDestination />}</Route>
            <Route>
              <Page title="No such page">
                <Empty title="There is nothing at this address">
                  <a href="#/">Go to the start</a>
                </Empty>
              </Page>
            </Route>
          </Switch>
        </Suspense>
      </Guard>
    </main>
  );
}

/** Mostly a part that would not load, as after the sentinel was upgraded. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((error) => console.error(error)) as [unknown, unknown];
  return error ? (
    <Notice tone="bad">This page failed: {messageOf(error)}. Reloading may help.</Notice>
  ) : (
    <>{children}</>
  );
}

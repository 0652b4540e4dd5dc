import { useCallback } from "preact/hooks";

import { answer, api } from "../api/client";
import { useLoad } from "../api/load";
import { session } from "../api/session";
import { Empty, Loading } from "../ui/basics";

/** Those whose jobs the user may see. */
async function visibleOwners(): Promise<string[]> {
  const { name, isAdmin } = session.value!;
  if (!isAdmin) {
    const { teams } = await answer(api.GET("/v1/teams"));
    return [name, ...teams.flatMap(({ members = [] }) => members)];
  }
  const names: string[] = [];
  for (let after: string | undefined | null; after !== null;) {
    const page = await answer(api.GET("/v1/users", { params: { query: { after, limit: 1000 } } }));
    names.push(...page.users.map(({ name }) => name));
    after = page.next ?? null;
  }
  return names;
}

/** The sentinel answers a search for an unknown owner as it does any other that finds nothing. */
export function NoMatch({ owner }: { owner: string }) {
  const { data: isKnown, error } = useLoad(
    useCallback(
      async () =>
        !owner || (await visibleOwners()).some((name) => name.toLowerCase() === owner.toLowerCase()),
      [owner],
    ),
  );
  if (isKnown === undefined && !error) return <Loading />;
  if (isKnown !== false)
    return (
      <Empty title="No job matches this search">
        <p class="muted">A job must match every box that is filled in.</p>
      </Empty>
    );
  const isAdmin = session.value?.isAdmin;
  return (
    <Empty title={isAdmin ? `There is no user named ${owner}` : `You have no teammate named ${owner}`}>
      <p class="muted">
        {!isAdmin && "You see your own jobs and your teammates'. "}An owner is found by their whole name.
      </p>
    </Empty>
  );
}

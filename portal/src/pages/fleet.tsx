import { useState } from "preact/hooks";

import { about, answer, api } from "../api/client";
import { useAction, useLoad } from "../api/load";
import { mayChange, session } from "../api/session";
import type { FleetNode } from "../api/types";
import {
  Invitations,
  type Offer,
  OfferDialog,
  offerToMachine,
  offerToTabs,
  openInvitations,
} from "../fleet/invitations";
import { ago, count, duration, short } from "../lib/format";
import { Card, Empty, Loading, Notice, Page, Stats, Status } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { type Column, Table } from "../ui/table";

const isUp = ({ status }: FleetNode): boolean => !["offline", "revoked", "quarantined"].includes(status);

async function allNodes(): Promise<FleetNode[]> {
  const nodes: FleetNode[] = [];
  for (let after: string | undefined | null; after !== null;) {
    const page = await answer(api.GET("/v1/nodes", { params: { query: { after, limit: 1000 } } }));
    nodes.push(...page.nodes);
    after = page.next ?? null;
  }
  return nodes.sort((a, b) => Number(isUp(b)) - Number(isUp(a)) || a.name.localeCompare(b.name));
}

function standing({ trusted, audit_only, probation, work }: FleetNode): string {
  if (audit_only) return "only audits";
  if (trusted) return "trusted";
  return probation > 0
    ? `on probation: ${probation} to pass`
    : `sampled: ${short(work.unaudited_iterations)} unaudited`;
}

function grants({ allowed_users = [], allowed_teams = [] }: FleetNode): string {
  const allowed = [...allowed_users, ...allowed_teams.map((team) => `team ${team}`)];
  return allowed.length > 0 ? `Allowed: ${allowed.join(", ")}` : "";
}

export function Fleet() {
  const { data: nodes, error, reload } = useLoad(allNodes, 2000);
  const action = useAction();
  const invitations = useLoad(openInvitations, 10_000);
  const [offer, setOffer] = useState<Offer>();
  const make = (offer: () => Promise<Offer>) =>
    action.run(() => offer().then(setOffer).then(invitations.reload));

  const controls = (node: FleetNode) => (
    <span class="row tight end">
      {isUp(node) && node.status !== "draining" && (
        <button
          onClick={() => action.run(() => api.POST("/v1/nodes/{id}/drain", about(node.id)).then(reload))}
        >
          Drain
        </button>
      )}
      {node.status !== "revoked" && (
        <Confirm
          verb="Revoke"
          title={`Revoke ${node.name}?`}
          act={() => api.POST("/v1/nodes/{id}/revoke", about(node.id)).then(reload)}
        >
          Its chunks go to other nodes, and its key can never enrol again.
        </Confirm>
      )}
    </span>
  );
  const columns: Column<FleetNode>[] = [
    {
      title: "Node",
      class: "name",
      cell: (node) => (
        <>
          {node.name}
          <span class="muted small block">
            {node.owner} · {node.id.slice(0, 8)}
          </span>
          <span class="muted small block">{grants(node)}</span>
        </>
      ),
    },
    {
      title: "Status",
      cell: ({ status, reason, last_seen_at }) => (
        <>
          <Status status={status} />
          <span class="muted small block reason">
            {reason ?? (status === "offline" && last_seen_at && `seen ${ago(last_seen_at)}`)}
          </span>
        </>
      ),
    },
    { title: "Slots", class: "number", cell: ({ slots }) => slots },
    {
      title: "Speed a slot",
      class: "number",
      cell: ({ work }) => (work.iterations_per_sec ? `${short(work.iterations_per_sec)}/s` : ""),
    },
    { title: "Iterations", class: "number", cell: ({ work }) => short(work.iterations) },
    { title: "Busy", class: "number", cell: ({ work }) => duration(work.busy_secs) },
    { title: "Audits done", class: "number", cell: ({ work }) => count(work.audits) },
    { title: "Standing", cell: standing },
    { title: "Actions", class: "number actions", cell: (node) => mayChange(node) && controls(node) },
  ];
  const actions = (
    <>
      {session.value?.isAdmin && <button onClick={() => make(offerToTabs)}>Invite browser tabs</button>}
      <button class="primary" onClick={() => make(offerToMachine)}>
        Add a machine
      </button>
    </>
  );
  const total = (figure: (node: FleetNode) => number) =>
    count((nodes ?? []).filter(isUp).reduce((sum, node) => sum + figure(node), 0));
  return (
    <Page title="Fleet" actions={actions}>
      <Notice tone="bad">{action.error ?? error}</Notice>
      {!nodes ? (
        !error && <Loading />
      ) : nodes.length === 0 ? (
        <Empty title="You have no nodes">
          <p class="muted">Add a machine. Your jobs also run on the operator's nodes that share.</p>
        </Empty>
      ) : (
        <>
          <Card>
            <Stats
              items={[
                ["Nodes online", total(() => 1)],
                ["Slots", total((node) => node.slots)],
                ["Chunks held", total((node) => node.claims)],
              ]}
            />
          </Card>
          <Card
            title="Nodes"
            note="Speed is for each one's newest job, and the rest for its last hundred."
            isFlush
          >
            <Table label="Nodes" rows={nodes} columns={columns} keyOf={({ id }) => id} pageSize={50} />
          </Card>
        </>
      )}
      <Invitations tokens={invitations.data} error={invitations.error} onEnd={invitations.reload} />
      {offer && <OfferDialog offer={offer} onClose={() => setOffer(undefined)} />}
    </Page>
  );
}

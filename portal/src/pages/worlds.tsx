import { Link, useLocation } from "wouter-preact";

import { answer, api } from "../api/client";
import type { World } from "../api/types";
import { ago, count } from "../lib/format";
import { useAction, useLoad } from "../lib/load";
import { Card, Empty, Loading, Notice, Page, Status } from "../ui/basics";
import { type Column, Table } from "../ui/table";

const PLAYGROUND = `
[model.bodies.floor]
shape = { plane = {} }

[model.grids.wall]
shape = { cuboid = { half_extents = [0.5, 0.5, 0.5] } }
position = [-2.6, 0.5, 0]
count = [6, 4, 1]
spacing = [1.04, 1, 0]
`;

const COLUMNS: Column<World>[] = [
  {
    title: "World",
    class: "name fill",
    cell: ({ id, name }) => <Link href={`/worlds/${id}`}>{name ?? `World ${id.slice(-8)}`}</Link>,
  },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  { title: "Bodies", class: "number", cell: ({ body_count }) => count(body_count) },
  { title: "Sectors", class: "number wide", cell: ({ sectors }) => sectors.length },
  { title: "Tick", class: "number wide", cell: ({ tick }) => count(tick) },
  { title: "Owner", class: "wide", cell: ({ owner }) => owner },
  {
    title: "Created",
    class: "number wide",
    cell: ({ created_at }) => <span class="muted">{ago(created_at)}</span>,
  },
];

const newestWorlds = () => answer(api.GET("/v1/worlds", { params: { query: { limit: 1000 } } }));

export function Worlds() {
  const { data, error } = useLoad(newestWorlds, 2000);
  const action = useAction();
  const [, navigate] = useLocation();
  const create = async () =>
    navigate(
      `/worlds/${(await answer(api.POST("/v1/worlds", { body: { name: "Playground", scene: PLAYGROUND } }))).id}`,
    );
  return (
    <Page
      title="Worlds"
      actions={
        <button class="primary" onClick={() => action.run(create)}>
          New world
        </button>
      }
    >
      <Notice tone="bad">{action.error ?? error}</Notice>
      {!data ? (
        !error && <Loading />
      ) : data.worlds.length === 0 ? (
        <Empty title="No worlds yet">
          <p class="muted">
            A world is physics that keeps running, for clients to push and watch. It takes one of a node's
            slots.
          </p>
        </Empty>
      ) : (
        <Card isFlush>
          <Table label="Worlds" rows={data.worlds} columns={COLUMNS} keyOf={({ id }) => id} pageSize={50} />
        </Card>
      )}
    </Page>
  );
}

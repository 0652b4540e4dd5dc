import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";

import { answer, api } from "../api/client";
import { useAction, useLoad } from "../api/load";
import type { World } from "../api/types";
import { hex, randomBytes } from "../lib/files";
import { ago, count } from "../lib/format";
import { Card, Empty, Loading, Notice, Page, Status } from "../ui/basics";
import { Dialog } from "../ui/dialog";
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
  { title: "Sectors", class: "number", cell: ({ sectors }) => sectors.length },
  { title: "Tick", class: "number", cell: ({ tick }) => count(tick) },
  { title: "Owner", cell: ({ owner }) => <span class="owner">{owner}</span> },
  {
    title: "Created",
    class: "number",
    cell: ({ created_at }) => <span class="muted">{ago(created_at)}</span>,
  },
];

const newestWorlds = () => answer(api.GET("/v1/worlds", { params: { query: { limit: 1000 } } }));

export function Worlds() {
  const { data, error } = useLoad(newestWorlds, 2000);
  const [isNaming, setNaming] = useState(false);
  return (
    <Page
      title="Worlds"
      actions={
        <button class="primary" onClick={() => setNaming(true)}>
          New world
        </button>
      }
    >
      <Notice tone="bad">{error}</Notice>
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
      {isNaming && <NewWorld onClose={() => setNaming(false)} />}
    </Page>
  );
}

function NewWorld({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("Playground");
  // A second try after a lost answer makes no second world.
  const [key, setKey] = useState(() => hex(randomBytes(16)));
  const action = useAction();
  const [, navigate] = useLocation();
  const create = async () => {
    const body = { name: name.trim() || undefined, scene: PLAYGROUND };
    const { id } = await answer(api.POST("/v1/worlds", { body, headers: { "Idempotency-Key": key } }));
    navigate(`/worlds/${id}`);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    action.run(create);
  };
  const rename = (name: string) => {
    setName(name);
    setKey(hex(randomBytes(16)));
  };
  const yes = (
    <button class="primary" form="new-world">
      Create
    </button>
  );
  return (
    <Dialog title="A new world" onClose={onClose} actions={yes}>
      <p>It starts with a floor and a wall of cubes.</p>
      <form id="new-world" onSubmit={submit}>
        <label class="field">
          Name
          <input value={name} maxLength={200} onInput={(event) => rename(event.currentTarget.value)} />
        </label>
      </form>
      <Notice tone="bad">{action.error}</Notice>
    </Dialog>
  );
}

import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { about, api } from "../api/client";
import type { Shape } from "../api/types";
import { count } from "../lib/format";
import { messageOf, useAction } from "../lib/load";
import type { Hit, Stage } from "../scene/stage";
import { useWorld } from "../scene/use-world";
import { Viewport } from "../scene/viewport";
import { Card, Empty, Loading, Notice, Page, Stats } from "../ui/basics";
import { Confirm } from "../ui/dialog";

const SHAPES: Record<string, Shape> = {
  ball: { ball: { radius: 0.5 } },
  cube: { cuboid: { half_extents: [0.5, 0.5, 0.5] } },
  capsule: { capsule: { radius: 0.35, half_height: 0.5 } },
};
const DROP_METRES = 5;
const KICK_METRES_PER_SEC = 12;

export function World({ id }: { id: string }) {
  const [stage, setStage] = useState<Stage>();
  const [shape, setShape] = useState("ball");
  const [refusal, setRefusal] = useState<string>();
  const { world, tick, contacts, trouble, bodies, remove } = useWorld(id, stage);
  const action = useAction();
  const [, navigate] = useLocation();
  if (!world) {
    return trouble ? (
      <Page title="World">
        <Empty title="This world cannot be shown">
          <p class="muted" role="alert">
            {trouble}
          </p>
        </Empty>
      </Page>
    ) : (
      <Loading />
    );
  }

  // Clicks come faster than answers, so these do not take turns.
  const command = (request: Promise<unknown>) =>
    void request.then(
      () => setRefusal(undefined),
      (error) => setRefusal(messageOf(error)),
    );
  const spawn = ([x = 0, y = 0, z = 0]: number[]) =>
    command(
      api.POST("/v1/worlds/{id}/bodies", {
        ...about(id),
        body: {
          shape: SHAPES[shape],
          position: [x, y + DROP_METRES, z],
          restitution: 0.3,
          angular_damping: 0.5,
        },
      }),
    );
  const push = (body: number, [x = 0, , z = 0]: number[]) => {
    const mass = bodies.find((known) => known.id === body)?.collider?.mass ?? 1;
    const impulse = [x, 0.4, z].map((part) => part * mass * KICK_METRES_PER_SEC);
    command(
      api.POST("/v1/worlds/{id}/bodies/{body}/impulse", {
        params: { path: { id, body } },
        body: { impulse },
      }),
    );
  };
  const pick = (hit: Hit) => (hit.id === undefined ? spawn(hit.point) : push(hit.id, hit.direction));
  const newest = bodies.findLast(
    ({ collider }) => collider?.shape && !collider.kind && !("plane" in collider.shape),
  );

  const isPaused = world.status === "paused";
  const actions = (
    <>
      <button
        onClick={() =>
          action.run(() => api.POST(isPaused ? "/v1/worlds/{id}/resume" : "/v1/worlds/{id}/pause", about(id)))
        }
      >
        {isPaused ? "Resume" : "Pause"}
      </button>
      <Confirm verb="Delete" title="Delete this world?" act={() => remove().then(() => navigate("/worlds"))}>
        It is gone for good, with all its bodies.
      </Confirm>
    </>
  );
  const tools = (
    <>
      <select aria-label="Shape" value={shape} onChange={(event) => setShape(event.currentTarget.value)}>
        {Object.keys(SHAPES).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <button onClick={() => spawn([Math.random() - 0.5, 2, Math.random() - 0.5])}>Drop one</button>
      <button disabled={!newest} onClick={() => newest && push(newest.id, [0, 0, -1])}>
        Push the newest
      </button>
      <button onClick={() => stage?.aim({ radius: 6 })}>Fit the view</button>
    </>
  );
  return (
    <Page title={world.name ?? `World ${id.slice(-8)}`} badge={world.status} actions={actions}>
      <Notice tone="bad">{action.error ?? refusal}</Notice>
      {trouble && <Notice>Not up to date: {trouble}.</Notice>}
      <Notice>{world.warning}</Notice>
      <Card
        title="Live"
        note="Click the ground to drop a body, or a body to push it. Drag to look around."
        actions={tools}
      >
        <Viewport label="The world, live" onStage={setStage} onPick={pick} />
        <Stats
          items={[
            ["Tick", count(tick || world.tick)],
            ["Bodies", count(world.body_count)],
            ["Contacts seen", count(contacts)],
            ["Sectors", world.sectors.length],
          ]}
        />
      </Card>
    </Page>
  );
}

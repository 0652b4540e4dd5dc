import { useCallback, useMemo, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { about, api } from "../api/client";
import { outage } from "../api/connection";
import { useAction, useTask } from "../api/load";
import type { Shape } from "../api/types";
import { count } from "../lib/format";
import { useStore } from "../lib/store";
import { LiveWorld } from "../scene/live-world";
import type { Hit, Stage } from "../scene/stage";
import { Viewport } from "../scene/viewport";
import { Card, Loading, Notice, Page, Stats, Unshown } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { Picker } from "../ui/picker";

const SHAPES: Record<string, Shape> = {
  ball: { ball: { radius: 0.5 } },
  cube: { cuboid: { half_extents: [0.5, 0.5, 0.5] } },
  capsule: { capsule: { radius: 0.35, half_height: 0.5 } },
};
const CLICKS = ["a click pushes", "a click removes"];
const DROP_METRES = 5;
/** A push lifts a little, so that the body does not only scrape along. */
const LIFT = 0.4;

export function World({ id }: { id: string }) {
  const live = useMemo(() => new LiveWorld(id), [id]);
  useTask(useCallback((signal) => live.watch(signal), [live]));
  const onStage = useCallback((stage: Stage) => void (live.stage = stage), [live]);
  const { world, tick, contacts, isLive, hasMovers, trouble } = useStore(live.shown);
  const isAway = useStore(outage) !== undefined;
  const [shape, setShape] = useState("ball");
  const [click, setClick] = useState(CLICKS[0]!);
  const action = useAction();
  const [, navigate] = useLocation();
  if (!world) return trouble ? <Unshown noun="world" why={trouble} /> : <Loading />;

  const spawn = ([x = 0, y = 0, z = 0]: number[]) =>
    action.follow(
      live.spawn({
        shape: SHAPES[shape],
        position: [x, y + DROP_METRES, z],
        restitution: 0.3,
        angular_damping: 0.5,
      }),
    );
  const pick = ({ actor, point, direction: [x = 0, , z = 0] }: Hit) => {
    if (actor && click === CLICKS[1]) action.follow(live.remove(actor.id));
    else if (actor?.kind === "dynamic") action.follow(live.push([x, LIFT, z], actor.id));
    else if (click === CLICKS[0]) spawn(point);
  };
  const drop = () => spawn((live.stage?.middle ?? [0, 2, 0]).map((part) => part + Math.random() - 0.5));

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
      <Confirm
        verb="Delete"
        title="Delete this world?"
        act={() => live.delete().then(() => navigate("/worlds"))}
      >
        It is gone for good, with all its bodies.
      </Confirm>
    </>
  );
  const tools = (
    <>
      <Picker label="Shape" value={shape} choices={Object.keys(SHAPES)} onChoose={setShape} />
      <button onClick={drop}>Drop one</button>
      <button disabled={!hasMovers} onClick={() => action.follow(live.push([0, LIFT, -1]))}>
        Push the newest
      </button>
      <button disabled={!hasMovers} onClick={() => action.follow(live.remove())}>
        Remove the newest
      </button>
      <Picker label="What a click on a body does" value={click} choices={CLICKS} onChoose={setClick} />
    </>
  );
  return (
    <Page title={world.name ?? `World ${id.slice(-8)}`} badge={world.status} actions={actions}>
      <Notice tone="bad">{action.error}</Notice>
      {trouble && <Notice>Not up to date: {trouble}.</Notice>}
      <Notice>{world.warning}</Notice>
      <Card
        title={isLive && !isAway && !isPaused ? "Live" : "As last seen"}
        note="Click the ground to drop a body there."
        actions={tools}
      >
        <Viewport label="The world" onStage={onStage} onPick={pick} />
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

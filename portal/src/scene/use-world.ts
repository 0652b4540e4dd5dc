import { useCallback, useRef, useState } from "preact/hooks";

import { about, answer, api, Refusal } from "../api/client";
import type { Schemas, World } from "../api/types";
import { watchWorld, type Watcher } from "../api/world-stream";
import { messageOf, useTask } from "../lib/load";
import { sleep } from "../lib/time";
import type { Actor, Stage } from "./stage";

/** For the figures on the page, and for asking what new bodies look like. */
const REFRESH_MILLIS = 200;
const VIEW_METRES_MIN = 6;
/** The only normal end of a stream. */
const WORLD_DELETED = 1000;

export interface Live {
  world?: World;
  tick?: number;
  contacts: number;
  trouble?: string;
  /** As last fetched. */
  bodies: Schemas["BodyState"][];
}

function actorOf({ id, collider }: Schemas["BodyState"]): Actor {
  const shape = collider?.shape ?? { ball: { radius: 0.5 } };
  return {
    id,
    shape,
    kind: collider?.kind ?? ("plane" in shape ? "fixed" : "dynamic"),
    sensor: collider?.sensor,
  };
}

/** Follows a world, and draws it on the stage once there is one. */
export function useWorld(id: string, stage: Stage | undefined): Live & { remove: () => Promise<unknown> } {
  const [live, setLive] = useState<Live>({ contacts: 0, bodies: [] });
  const latestStage = useRef(stage);
  latestStage.current = stage;
  // Requests take turns, so that none asks for the bodies of a world that is being deleted.
  const { current: line } = useRef({ last: Promise.resolve<unknown>(null), isGone: false });
  const remove = () => {
    const removed = line.last
      .then(() => api.DELETE("/v1/worlds/{id}", about(id)))
      .then(() => (line.isGone = true));
    line.last = removed.catch(() => null);
    return removed;
  };
  const watch = useCallback(
    async (signal: AbortSignal) => {
      const change = (changes: Partial<Live>) => setLive((before) => ({ ...before, ...changes }));
      let poses = new Map<number, Float32Array>();
      let known = new Set<number>();
      let tick = 0;
      let contacts = 0;
      let dressed: Stage | undefined;
      /** Says whether the world may still be there. */
      const look = () =>
        answer(api.GET("/v1/worlds/{id}", about(id))).then(
          (world) => (change({ world }), true),
          (error) => (change({ trouble: messageOf(error) }), !(error instanceof Refusal)),
        );
      const watcher: Watcher = {
        onFrame(...frame) {
          [tick, poses] = frame;
          dressed?.setPoses(poses);
        },
        onMessage(message) {
          if (message.type === "world") change({ world: message.world, trouble: undefined });
          if (message.type === "contacts")
            contacts += message.contacts.filter(({ started }) => started).length;
        },
        async onLost({ code, reason }) {
          change({ trouble: reason || "the connection was lost" });
          line.isGone ||= code === WORLD_DELETED;
          return !line.isGone && (await look());
        },
      };
      if (!(await look())) return;
      void watchWorld(id, watcher, signal);

      for (; !signal.aborted; await sleep(REFRESH_MILLIS, signal)) {
        change({ tick, contacts });
        const stage = latestStage.current;
        if (!stage || poses.keys().every((body) => known.has(body))) continue;
        const query = { detail: true };
        const ask = () => answer(api.GET("/v1/worlds/{id}/bodies", { params: { path: { id }, query } }));
        const detail = await (line.last = line.last
          .then(() => (line.isGone ? null : ask()))
          .catch(() => null));
        if (!detail || signal.aborted) continue;
        known = new Set(detail.bodies.map((body) => body.id));
        change({ bodies: detail.bodies });
        stage.setActors(detail.bodies.map(actorOf));
        stage.setPoses(poses);
        if (dressed !== stage) (dressed = stage).aim({ radius: VIEW_METRES_MIN });
      }
    },
    [id, line],
  );
  useTask(watch);
  return { ...live, remove };
}

// A world as one page follows and steers it.
import { about, answer, api, Refusal } from "../api/client";
import { persist } from "../api/connection";
import { messageOf } from "../api/load";
import type { Schemas, World } from "../api/types";
import { watchWorld, type Watcher } from "../api/world-stream";
import { Store } from "../lib/store";
import { sleep } from "../lib/time";
import type { Actor, Poses } from "./actor";
import type { Stage } from "./stage";

type Body = Schemas["BodyState"];

/** For the figures on the page, and for asking what new bodies look like. */
const REFRESH_MILLIS = 200;
/** With no new tick for so long, the picture is not live. */
const STILL_MILLIS = 3000;
/** A command is stored before it is applied, so a new body may take this long to be listed. */
const APPLYING_MILLIS = 2000;
/** The only normal end of a stream. */
const WORLD_DELETED = 1000;
const KICK_METRES_PER_SEC = 12;

export interface Shown {
  world?: World;
  tick?: number;
  contacts: number;
  isLive: boolean;
  hasMovers: boolean;
  trouble?: string;
}

function actorOf({ id, collider }: Body): Actor {
  const shape = collider?.shape ?? { ball: { radius: 0.5 } };
  return {
    id,
    shape,
    kind: collider?.kind ?? ("plane" in shape ? "fixed" : "dynamic"),
    sensor: collider?.sensor,
  };
}

const isMover = (body: Body): boolean => actorOf(body).kind === "dynamic";

export class LiveWorld {
  readonly shown = new Store<Shown>({ contacts: 0, isLive: false, hasMovers: false });
  stage?: Stage;
  private dressed?: Stage;
  private bodies = new Map<number, Body>();
  private poses: Poses = new Map();
  private listedCount?: number;
  private tick = 0;
  private tickedAt = -Infinity;
  private contacts = 0;
  private spawned?: { id: number; at: number };
  private readonly removed = new Set<number>();
  private line = Promise.resolve<unknown>(null);
  private isGone = false;

  constructor(private readonly id: string) {}

  async watch(signal: AbortSignal): Promise<void> {
    if (!(await this.look(signal))) return;
    const watcher: Watcher = {
      onFrame: (tick, poses) => {
        if (tick !== this.tick) this.tickedAt = performance.now();
        this.tick = tick;
        this.poses = poses;
        this.dressed?.setPoses(poses);
      },
      onMessage: (message) => {
        if (message.type === "world") this.change({ world: message.world, trouble: undefined });
        if (message.type === "contacts")
          this.contacts += message.contacts.filter(({ started }) => started).length;
      },
      onLost: async (end) => {
        this.tickedAt = -Infinity;
        this.isGone ||= end?.code === WORLD_DELETED;
        if (this.isGone) this.change({ trouble: end?.reason || "the world is deleted" });
        return !this.isGone && (await this.look(signal));
      },
    };
    void watchWorld(this.id, watcher, signal);
    for (; !signal.aborted; await sleep(REFRESH_MILLIS, signal)) {
      const isLive = performance.now() - this.tickedAt < STILL_MILLIS;
      this.change({ tick: this.tick, contacts: this.contacts, isLive });
      // The next turn tries again.
      if (this.isStale()) await this.inTurn(() => this.list()).catch(() => {});
    }
  }

  spawn(body: Schemas["NewBody"]): Promise<void> {
    return this.inTurn(async () => {
      const { id } = await answer(api.POST("/v1/worlds/{id}/bodies", { ...about(this.id), body }));
      this.spawned = { id: id!, at: performance.now() };
    });
  }

  /** Without an id, the newest that can be pushed. */
  push(direction: number[], id?: number): Promise<void> {
    return this.inTurn(async () => {
      const body = id ?? (await this.newest());
      const mass = this.bodies.get(body)?.collider?.mass ?? 1;
      const impulse = direction.map((part) => part * mass * KICK_METRES_PER_SEC);
      await api.POST("/v1/worlds/{id}/bodies/{body}/impulse", {
        params: { path: { id: this.id, body } },
        body: { impulse },
      });
    });
  }

  remove(id?: number): Promise<void> {
    return this.inTurn(async () => {
      const body = id ?? (await this.newest());
      await api.DELETE("/v1/worlds/{id}/bodies/{body}", { params: { path: { id: this.id, body } } });
      this.removed.add(body);
    });
  }

  delete(): Promise<void> {
    return this.inTurn(async () => {
      await api.DELETE("/v1/worlds/{id}", about(this.id));
      this.isGone = true;
    });
  }

  /** So that "the newest" is the body that was dropped a moment ago, and none asks about a world that is being deleted. */
  private inTurn(request: () => Promise<void>): Promise<void> {
    const done = this.line.then(request);
    this.line = done.catch(() => null);
    return done;
  }

  private async newest(): Promise<number> {
    await this.list();
    const ids = [...this.bodies.values()].filter(isMover).map(({ id }) => id);
    if (this.spawned && performance.now() - this.spawned.at < APPLYING_MILLIS) ids.push(this.spawned.id);
    const newest = ids.filter((id) => !this.removed.has(id)).reduce((a, b) => Math.max(a, b), -1);
    if (newest < 0) throw new Error("the world has no body that can move");
    return newest;
  }

  private isStale(): boolean {
    const hasNews =
      this.listedCount !== this.shown.value.world?.body_count ||
      this.poses.keys().some((id) => !this.bodies.has(id));
    return !this.isGone && (hasNews || this.stage !== this.dressed);
  }

  private async list(): Promise<void> {
    if (this.isGone) return;
    const count = this.shown.value.world?.body_count;
    const params = { path: { id: this.id }, query: { detail: true } };
    const { bodies } = await answer(api.GET("/v1/worlds/{id}/bodies", { params }));
    this.listedCount = count;
    this.bodies = new Map(bodies.map((body) => [body.id, body]));
    if (this.spawned && this.bodies.has(this.spawned.id)) this.spawned = undefined;
    this.poses = new Map(
      bodies.map(({ id, position = [0, 0, 0], rotation = [0, 0, 0, 1] }) => [
        id,
        this.poses.get(id) ?? [...position, ...rotation],
      ]),
    );
    this.change({ hasMovers: bodies.some(isMover) });
    this.stage?.setActors(bodies.map(actorOf));
    this.stage?.setPoses(this.poses);
    if (this.stage !== this.dressed) (this.dressed = this.stage)?.fit();
  }

  /** Says whether the world is still there. */
  private async look(signal: AbortSignal): Promise<boolean> {
    const onTrouble = (trouble: string) => this.change({ trouble });
    try {
      this.change({
        world: await persist(() => answer(api.GET("/v1/worlds/{id}", about(this.id))), signal, onTrouble),
        trouble: undefined,
      });
      return true;
    } catch (error) {
      this.isGone = error instanceof Refusal;
      onTrouble(messageOf(error));
      return false;
    }
  }

  private change(changes: Partial<Shown>): void {
    this.shown.set({ ...this.shown.value, ...changes });
  }
}

// The node lives in a worker, whose timers go on in a background tab.
import { expose } from "comlink";

import init, { Node } from "../engine/built/engine";
import type { Workers } from "../engine/pool";
import { Driver, type Exit, type NodeReport } from "./driver";
import { identity } from "./storage";

let driver: Driver | undefined;

const lender = {
  async start(
    module: WebAssembly.Module,
    workers: Workers,
    invitation: string | undefined,
    name: string,
    cores: number,
  ): Promise<void> {
    await init({ module_or_path: module });
    const key = await identity();
    driver = new Driver(
      new Node(key, invitation, name, navigator.hardwareConcurrency, Math.random() * 2 ** 32),
      workers,
    );
    driver.setCores(cores);
  },
  ended: (): Promise<Exit> => driver!.ended,
  report: (): NodeReport | undefined => driver?.report,
  setCores: (cores: number): void => driver?.setCores(cores),
  stop: (): void => driver?.stop(),
};

export type Lender = typeof lender;

expose(lender);

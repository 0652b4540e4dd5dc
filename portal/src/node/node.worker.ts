// The node lives in a worker, whose timers go on in a background tab.
import { expose } from "comlink";

import { Node } from "../engine/built/engine";
import { startEngine } from "../engine/module";
import { Driver, type NodeReport } from "./driver";
import { identity } from "./storage";

let driver: Driver | undefined;

const lender = {
  async start(invitation: string | undefined, name: string, cores: number): Promise<void> {
    const [module, key] = await Promise.all([startEngine(), identity()]);
    driver = new Driver(
      new Node(key, invitation, name, navigator.hardwareConcurrency, Math.random() * 2 ** 32),
      module,
    );
    driver.setCores(cores);
  },
  ended: (): Promise<string | undefined> | undefined => driver?.ended,
  report: (): NodeReport | undefined => driver?.report,
  setCores: (cores: number): void => driver?.setCores(cores),
  stop: (): void => driver?.stop(),
};

export type Lender = typeof lender;

expose(lender);

import { Refusal } from "./client";
import { passing, persist, untilOutage } from "./connection";

/** Reads one of the portal's larger files. It waits out a sentinel that is away, also in the middle of the file. */
export function loadAsset<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  const attempt = async () => {
    const response = await fetch(url, { signal: untilOutage() });
    if (response.status === 404)
      throw new Refusal("this page is of another release than the sentinel; reload it");
    if (!response.ok) throw new Error(`status ${response.status}`);
    return read(response);
  };
  return persist(() =>
    attempt().catch(async (error) => {
      throw error instanceof Refusal || error instanceof WebAssembly.CompileError ? error : await passing();
    }),
  );
}

import { createParser } from "eventsource-parser";

/** Reads server-sent events to their end. `EventSource` would do, but it can send no credentials. */
export async function readEvents(response: Response, hear: (data: string) => void): Promise<void> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: (event) => hear(event.data) });
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read())
    parser.feed(part.value);
}

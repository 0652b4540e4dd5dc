import { outage } from "../api/connection";
import { useStore } from "../lib/store";

export function Outage() {
  const why = useStore(outage);
  return why ? (
    <div class="outage notice warn" role="status">
      Not up to date: {why}. The portal goes on trying, and catches up by itself.
    </div>
  ) : null;
}

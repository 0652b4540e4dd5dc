import { revokingTrouble, unrevoked } from "../api/revoking";
import { useStore } from "../lib/store";
import { Notice } from "./basics";

/** Signing out must not look done while a token still works. */
export function Unrevoked() {
  const tokens = useStore(unrevoked);
  const trouble = useStore(revokingTrouble);
  if (tokens.length === 0) return null;
  if (!trouble) return <Notice>Revoking the token that this browser had…</Notice>;
  const commands = tokens.map(({ id }) => `\`muster token revoke ${id}\``).join(" and ");
  return (
    <Notice tone="bad">
      {`Signing out is not finished: ${trouble}. The token that this browser had is still valid. ` +
        `The portal goes on trying to revoke it, now and at the next visit. From another machine, run ${commands}.`}
    </Notice>
  );
}

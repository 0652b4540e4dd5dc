// Ways into the fleet: making them, and listing and ending those that are open.
import { about, answer, api } from "../api/client";
import type { Schemas } from "../api/types";
import { ago, duration } from "../lib/format";
import { Card, Notice } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { Dialog } from "../ui/dialog";
import { Handout } from "../ui/handout";
import { type Column, Table } from "../ui/table";

type Token = Schemas["Token"];

const JOIN_TOKEN_SECS = 86_400;
/** By the label of its join token. */
const KINDS: Record<string, string> = { invitation: "Browser tabs", portal: "One machine" };

export type Offer = { joinToken: string } | { path: string };

export async function offerToMachine(): Promise<Offer> {
  const body = {
    kind: "join",
    is_single_use: true,
    expires_in_secs: JOIN_TOKEN_SECS,
    label: "portal",
  } as const;
  return { joinToken: (await answer(api.POST("/v1/tokens", { body }))).secret };
}

export const offerToTabs = (): Promise<Offer> => answer(api.POST("/v1/invitations"));

function joinCommand({ origin, protocol }: URL, token: string): string {
  const url = origin.includes("[") ? `'${origin}'` : origin;
  return `muster node --url ${url}${protocol === "http:" ? " --private-network" : ""} --join-token ${token} --share`;
}

export function OfferDialog({ offer, onClose }: { offer: Offer; onClose: () => void }) {
  return "path" in offer ? (
    <Dialog title="Invite browser tabs" onClose={onClose}>
      <p>
        For a week, whoever opens this can lend a browser tab. Tabs are audited, and work only on jobs that
        allow strangers.
      </p>
      <Handout label="Invitation link" text={({ origin }) => origin + offer.path} isUsefulHere />
    </Dialog>
  ) : (
    <Dialog title="Add a machine" onClose={onClose}>
      <p>
        Run this on the other machine. The token enrols one node as yours, within a day. An address without
        HTTPS is safe only on a network that you trust.
      </p>
      <Handout label="Join command" text={(address) => joinCommand(address, offer.joinToken)} />
    </Dialog>
  );
}

export async function openInvitations(): Promise<Token[]> {
  const tokens: Token[] = [];
  for (let after: string | undefined | null; after !== null;) {
    const page = await answer(api.GET("/v1/tokens", { params: { query: { after, limit: 1000 } } }));
    tokens.push(...page.tokens);
    after = page.next ?? null;
  }
  return tokens
    .filter(
      ({ kind, status, label }) =>
        kind === "join" && status === "active" && Object.hasOwn(KINDS, label ?? ""),
    )
    .sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
}

export function Invitations({
  tokens,
  error,
  onEnd,
}: {
  tokens?: Token[];
  error?: string;
  onEnd: () => void;
}) {
  const controls = ({ id }: Token) => (
    <Confirm
      verb="End"
      title="End this invitation?"
      act={() => api.POST("/v1/tokens/{id}/revoke", about(id)).then(onEnd)}
    >
      Nothing more can join with it. What has joined stays, until you revoke it.
    </Confirm>
  );
  const columns: Column<Token>[] = [
    { title: "For", class: "name fill", cell: ({ label }) => KINDS[label ?? ""] },
    { title: "Made", cell: ({ created_at }) => ago(created_at) },
    {
      title: "Ends in",
      cell: ({ expires_at }) => expires_at && duration((Date.parse(expires_at) - Date.now()) / 1000),
    },
    { title: "Actions", class: "number actions", cell: controls },
  ];
  if (!tokens?.length) return <Notice tone="bad">{error}</Notice>;
  return (
    <Card title="Open invitations" note="Their links and commands cannot be shown again." isFlush>
      <Table label="Open invitations" rows={tokens} columns={columns} keyOf={({ id }) => id} pageSize={10} />
    </Card>
  );
}

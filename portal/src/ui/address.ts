// A page's address is all in the fragment, as in `#/jobs?owner=ops`.
import { useMemo } from "preact/hooks";
import { useHashLocation } from "wouter-preact/use-hash-location";

/** For the router, which would take a query for a part of the path. */
export function usePath(): ReturnType<typeof useHashLocation> {
  const [address, navigate] = useHashLocation();
  return [address.split("?")[0]!, navigate];
}

export const hrefOf = (path: string): string => `#${path}`;

/** The router's own query stands before the fragment, where it would follow the user to every other page. */
export function useQuery(): [URLSearchParams, (query: URLSearchParams) => void] {
  const [address] = useHashLocation();
  const [path] = usePath();
  const query = useMemo(() => new URLSearchParams(address.slice(path.length)), [address, path]);
  return [query, (next) => (location.hash = next.size > 0 ? `${path}?${next}` : path)];
}

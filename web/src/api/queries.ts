import {
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from "@tanstack/react-query";
import { useMemo } from "react";
import { toast } from "../ui/Toast";
import { api, type Options, type PathOf, type Reply } from "./client";
import { ApiError, hasStatus, messageOf } from "./problem";

type Readable = PathOf<"get">;
type Item<P extends Readable> = Reply<"get", P> extends { items: (infer Each)[] } ? Each : never;
type Settings<Data> = Omit<UseQueryOptions<Data, Error, Data>, "queryKey" | "queryFn">;

export const meKey = ["me"];

function noticeSignOut(error: Error) {
  if (hasStatus(error, 401)) queryClient.setQueryData(meKey, null);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      // The server may be on this machine, so being offline says nothing about it.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && error instanceof ApiError && [0, 429, 503].includes(error.status),
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads again all that is shown from paths that begin with one of these, such as "/v1/executions". */
export function refresh(...prefixes: string[]): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey }) => prefixes.some((prefix) => String(queryKey[0]).startsWith(prefix)),
  });
}

export function useApi<P extends Readable>(path: P, options?: Options<"get", P>, settings?: Settings<Reply<"get", P>>) {
  return useQuery({
    queryKey: [path, options],
    queryFn: ({ signal }) => api.get(path, { ...options, signal } as Options<"get", P>),
    ...settings,
  });
}

function readPage<P extends Readable>(path: P, options: object | undefined, cursor: string, signal: AbortSignal) {
  const query = { ...(options as { query?: object } | undefined)?.query, cursor };
  const page: unknown = api.get(path, { ...options, query, signal } as unknown as Options<"get", P>);
  return page as Promise<{ items: Item<P>[]; next: string | null }>;
}

/** Reads every page of a list. */
export function useAll<P extends Readable>(path: P, options?: Options<"get", P>, settings?: Settings<Item<P>[]>) {
  return useQuery({
    queryKey: [path, options, "all"],
    queryFn: async ({ signal }) => {
      const items: Item<P>[] = [];
      for (let cursor: string | null = ""; cursor !== null;) {
        const page: { items: Item<P>[]; next: string | null } = await readPage(path, options, cursor, signal);
        items.push(...page.items);
        cursor = page.next;
      }
      return items;
    },
    ...settings,
  });
}

/** Reads a list a page at a time. Its data is the items so far. */
export function usePages<P extends Readable>(path: P, options?: Options<"get", P>, refetchInterval?: number) {
  const query = useInfiniteQuery({
    queryKey: [path, options, "pages"],
    queryFn: ({ pageParam, signal }) => readPage(path, options, pageParam, signal),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    refetchInterval,
  });
  const pages = query.data?.pages;
  return { ...query, data: useMemo(() => pages?.flatMap((page) => page.items), [pages]) };
}

interface ActionSettings<Result> {
  /** The paths whose data it outdates. */
  refresh?: string[];
  /** A toast for when it has worked. */
  done?: string;
  onSuccess?: (result: Result) => void;
  /** The caller shows the error, so no toast does. */
  inline?: boolean;
}

/** A change that the user asks for. Start it with mutate. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  settings: ActionSettings<Result> = {},
) {
  return useMutation({
    mutationFn: run,
    onSuccess: async (result) => {
      await refresh(...(settings.refresh ?? []));
      if (settings.done) toast(settings.done);
      settings.onSuccess?.(result);
    },
    onError: (error) => {
      if (!settings.inline) toast(messageOf(error), "danger");
    },
  });
}
